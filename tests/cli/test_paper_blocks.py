"""compress reads blocks as papers print them, and from files, and answers in JSON."""

import hashlib
import json
import struct

from support import HASHJIT, CommandTest

# The first pair of Wang and Yu, "How to Break MD5 and Other Hash Functions", and the state that both give.
WANG = """2dd31d1 c4eee6c5 69a3d69 5cf9af98 87b5ca2f ab7e4612 3e580440 897ffbb8
634ad55 2b3f409 8388e483 5a417125 e8255108 9fc9cdf7 f2bd1dd9 5b3c3780
d11d0b96 9c7b41dc f497d8e4 d555655a c79a7335 cfdebf0 66f12930 8fb109d1
797f2775 eb5cd530 baade822 5c15cc79 ddcb74ed 6dd3c55f d80a9bb1 e3a7cc35"""
WANG2 = """2dd31d1 c4eee6c5 69a3d69 5cf9af98 7b5ca2f ab7e4612 3e580440 897ffbb8
634ad55 2b3f409 8388e483 5a41f125 e8255108 9fc9cdf7 72bd1dd9 5b3c3780
d11d0b96 9c7b41dc f497d8e4 d555655a 479a7335 cfdebf0 66f12930 8fb109d1
797f2775 eb5cd530 baade822 5c154c79 ddcb74ed 6dd3c55f 580a9bb1 e3a7cc35"""
STATE = "9603161f:a30f9dbf:9f65ffbc:f41fc7ef"
COLLISION = "collision: different blocks, from the IV"
ABC = "61626380" + ", 0" * 14 + ", 18"
ABC_DIGEST = hashlib.sha256(b"abc").hexdigest()


def little_endian(words: str) -> bytes:
    return b"".join(struct.pack("<I", int(word, 16)) for word in words.replace(":", " ").split())


class Papers(CommandTest):
    def test_wang_s_pair_collides(self) -> None:
        self.assertEqual(*(hashlib.md5(little_endian(words)).digest() for words in [WANG, WANG2]))
        for separator in [" ", ", ", ",0x"]:
            first, second = (separator.join(words.split()) for words in [WANG, WANG2])
            output = self.hashjit("compress", "-a", "md5", "--words", first, "--blocks2", second)
            self.assertEqual(output.splitlines()[-3:], [COLLISION, STATE, STATE])

    def test_a_list_that_can_t_be_bytes_makes_every_list_words(self) -> None:
        padded = " ".join(word.zfill(8) for word in WANG.split())
        result = self.execute([HASHJIT, "compress", "-a", "md5", padded, "--blocks2", WANG2])
        self.assertEqual(result.stdout.decode().splitlines()[-3:-1], [COLLISION, little_endian(STATE).hex()])
        self.assertRegex(result.stderr, rb"^hashjit: note: --blocks2 is read as little-endian words.*\n$")

    def test_big_endian_words_need_no_flag(self) -> None:
        for block in [ABC, ABC.replace(",", ""), ABC.replace(", 0", " 00").replace(",", "")]:
            self.assertEqual(self.hashjit("compress", block), ABC_DIGEST + "\n")

    def test_pasted_from_a_pdf_or_a_program(self) -> None:
        listed = ", ".join(WANG.split())
        typeset = WANG.replace("ff", "\N{LATIN SMALL LIGATURE FF}")
        for text in [
            *(typeset.replace(" ", space) for space in "\u00a0\u202f\u2009"),
            f"{{\n  {listed},\n}};\n",
            f"[{listed}]",
            f"({listed})",
        ]:
            for argument in [text, self.write("m.txt", text.encode())]:
                self.assertEqual(self.hashjit("compress", "-a", "md5", "--words", argument), STATE + "\n")

    def test_bytes_stay_bytes(self) -> None:
        block = little_endian(WANG)
        state = little_endian(STATE).hex() + "\n"
        for text in [
            block.hex(","),
            block.hex(",", 2),
            block.hex(" ", 4),
            block[:4].hex() + " " + block[4:].hex(" "),
        ]:
            self.assertEqual(self.execute([HASHJIT, "compress", "-a", "md5", text]).stdout.decode(), state)

    def test_files(self) -> None:
        self.write("m.txt", WANG.encode())
        self.write("second", WANG2.replace("\n", ",\r\n").encode("utf-8-sig"))
        self.write("iv.txt", b"67452301 efcdab89 98badcfe 10325476\n")
        output = self.hashjit(
            "compress", "-a", "md5", "--words", "m.txt", "--blocks2", "second", "--state", "iv.txt"
        )
        self.assertEqual(output.splitlines()[-3:], [COLLISION, STATE, STATE])

    def test_hex_is_never_a_file_s_name(self) -> None:
        zeros = "00" * 64
        expected = self.hashjit("compress", zeros)
        self.assertEqual(self.hashjit("compress", self.write(zeros, ABC.encode())), expected)
        self.assertEqual(self.hashjit("compress", "./" + zeros), ABC_DIGEST + "\n")

    def test_refusals(self) -> None:
        self.refuses("gone.txt: No such file", "compress", "gone.txt")
        self.refuses("Is a directory", "compress", ".")
        self.refuses("the message in m.txt has 2 words", "compress", self.write("m.txt", b"61626380, 0"))
        self.refuses("'1g' is not hex", "compress", ABC[:-1] + "g")
        self.refuses("'[0]' is not hex", "compress", "--words", "[0] 1 " * 8)
        self.refuses("add --words", "compress", "1" + ",0" * 15)
        self.refuses("needs quotes", "compress", *WANG.split())
        self.refuses("only one HEX may be -", "compress", "-", "--blocks2", "-", stdin=ABC.encode())
        self.refuses("xxd -p", "compress", self.write("m.bin", little_endian(WANG)))
        self.refuses("UTF-16", "compress", self.write("m.txt", WANG.encode("utf-16")))

    def test_json_of_one_compression(self) -> None:
        report = json.loads(self.hashjit("compress", "--json", "--trace", ABC))
        [only] = report["compressions"]
        self.assertEqual(
            (only["output"], only["state"][:8], len(only["trace"])), (ABC_DIGEST, "6a09e667", 64)
        )
        first = only["trace"][0]
        self.assertEqual((first["schedule"], first["variables"][0]), (["61626380"], "5d6aebcd"))
        self.assertNotIn("verdict", report)

    def test_json_of_a_pair(self) -> None:
        report = json.loads(
            self.hashjit("compress", "-a", "md5", "--words", "--json", WANG, "--blocks2", WANG2)
        )
        self.assertEqual(report["verdict"], "collision")
        self.assertEqual([each["output"] for each in report["compressions"]], [STATE, STATE])
        fifth, last = report["differences"][4], report["differences"][-1]
        self.assertEqual((fifth["schedule"], last["block"], last["round"]), (["80000000"], 1, 63))
