"""compress and avalanche, and the commands that docs/experiments.md shows."""

import hashlib
import json
import os
import re
import struct
from xml.etree import ElementTree

from support import HASHJIT, ROOT, CommandTest

ABC = "61626380" + "0" * 118 + "18"
STATE = "01234567" * 8


class Compress(CommandTest):
    def test_a_padded_block_gives_the_digest(self) -> None:
        digest = hashlib.sha256(b"abc").hexdigest() + "\n"
        self.assertEqual(self.hashjit("compress", ABC), digest)
        words = "\n".join(f"0x{ABC[i : i + 8]} " for i in range(0, 128, 8))
        self.assertEqual(self.hashjit("compress", "-", stdin=words.encode()), digest)

    def test_blocks_go_on_from_a_state(self) -> None:
        middle = self.hashjit("compress", "--state", STATE, ABC).strip()
        both = self.hashjit("compress", "--state", STATE, ABC + ABC)
        self.assertEqual(both, self.hashjit("compress", "--state", middle, ABC))

    def test_a_trace_has_a_line_for_each_round(self) -> None:
        lines = self.hashjit("compress", "--trace", ABC).splitlines()
        self.assertEqual(lines[0].split(), ["round", "W", *"abcdefgh"])
        self.assertEqual(lines[1].split()[:3], ["0", "61626380", "5d6aebcd"])
        self.assertEqual(lines[65:], [hashlib.sha256(b"abc").hexdigest()])
        heading = self.hashjit("compress", "-a", "ripemd128", "--trace", ABC).splitlines()[0]
        self.assertEqual(" ".join(heading.split()), "round W W' a b c d a' b' c' d'")

    def test_a_pair_gets_its_verdict(self) -> None:
        other = ABC[:-2] + "19"
        for options, verdict in [
            (f"-a sha256,rounds=15 --blocks2 {other}", "^collision"),
            (f"-a sha256,rounds=15 --blocks2 {other} --state {STATE}", "^semi-free-start"),
            (f"-a sha256,rounds=16 --blocks2 {other}", "outputs differ$"),
            (f"--blocks2 {ABC} --trace", "inputs are the same$"),
            (
                f"-a sha256,rounds=1,digest_bits=8 --state {STATE} --state2 {STATE[:-1]}6",
                "^free-start.*digest's bits",
            ),
        ]:
            self.assertRegex(self.hashjit("compress", ABC, *options.split()).splitlines()[-3], verdict)

    def test_differences_show_only_the_set_bits(self) -> None:
        lines = self.hashjit("compress", ABC, "--blocks2", "e" + ABC[1:]).splitlines()
        top, none = "8.......", "........"
        self.assertEqual(lines[2].split(), ["0", top, top, none, none, none, top, none, none, none, "2"])

    def test_refusals(self) -> None:
        self.refuses("has 6 hex digits, and needs whole blocks of 128", "compress", "616263")
        self.refuses("--state has 2 hex digits, and this spec needs 64", "compress", "--state", "00", ABC)
        self.refuses("equally many blocks", "compress", ABC, "--blocks2", ABC + ABC)


class Words(CommandTest):
    MD5_IV = "0x67452301:0xefcdab89:0x98badcfe:0x10325476"
    MD5_ABC = "80636261 " + "0 " * 13 + "18 0"  # "abc" and its padding, as little-endian words

    def test_a_state_of_words_is_the_iv_of_those_words(self) -> None:
        compress = ("compress", "--words", self.MD5_ABC, "-a")
        digest = ":".join(f"{word:08x}" for word in struct.unpack("<4I", hashlib.md5(b"abc").digest()))
        self.assertEqual(self.hashjit(*compress, "md5", "--state", self.MD5_IV), digest + "\n")
        for spec, state in [("md5", "1:2:3:a"), ("ripemd160", "1:2:3:4:5"), ("sha512", "1:2:3:4:5:6:7:8")]:
            self.assertEqual(
                self.hashjit(*compress, spec, "--state", state), self.hashjit(*compress, f"{spec},iv={state}")
            )
        pair = self.hashjit(*compress, "md5", "--state2", self.MD5_IV, "--blocks2", self.MD5_ABC)
        self.assertEqual(pair.splitlines()[-3:], ["no collision: the inputs are the same", digest, digest])

    def test_a_chain_of_words(self) -> None:
        for spec, form in [("md5", "<4I"), ("sha1", ">5I"), ("sha512", ">8Q")]:
            words = range(int(form[1]))
            output = self.hashjit("chain", "-a", spec, "-n", "1", "--words", ", ".join(map(str, words)))
            self.assertEqual(
                tuple(int(word, 16) for word in output.split(":")),
                struct.unpack(form, hashlib.new(spec, struct.pack(form, *words)).digest()),
            )

    def test_bytes_that_look_like_words_get_one_warning_and_stay_bytes(self) -> None:
        joined = self.MD5_IV.replace("0x", "").replace(":", "")
        for line in [f"compress {ABC} --state @", f"compress {ABC} --state2 @", "chain -n 1 @ @",
                     "vdf prove -n 1 --start @"]:
            result = self.execute([HASHJIT, *line.replace("@", self.MD5_IV).split(), "-a", "md5"])
            quiet = self.hashjit(*line.replace("@", joined).split(), "-a", "md5")
            self.assertEqual((result.returncode, result.stdout.decode()), (0, quiet))
            self.assertRegex(
                result.stderr.decode(),
                r"^hashjit: warning: .*little-endian, so 0x67452301 is the word 0x01234567. Add --words.*\n$",
            )

    def test_bytes_that_leave_no_doubt_get_no_warning(self) -> None:
        for spec, value in [
            ("sha1", self.MD5_IV + ":0xc3d2e1f0"),
            ("md5", "01 23 " * 8),
            ("md5", "00000000 ffffffff " * 2),
            ("md5,digest_bits=32", "01234567"),
        ]:
            self.hashjit("chain", "-a", spec, "-n", "1", value)

    def test_refusals(self) -> None:
        md5 = ("compress", "-a", "md5", "--words")
        self.refuses("--state needs 4 words for this spec, and has 3", *md5, "--state", "1:2:3", self.MD5_ABC)
        self.refuses("has 2 words, and needs whole blocks of 16", *md5, "1 2")
        for word in [ABC, "100000000", "0x"]:
            self.refuses("is not a hex word of 32 bits", *md5, "0 " + word)
        self.refuses("'-1' is not hex: it has '-'", *md5, "0 -1")
        self.refuses("'g' is not hex: it has 'g'", *md5, "0 g")
        self.refuses("digest has 28 bytes", "chain", "-a", "sha512/224", "-n", "1", "--words", "1 2 3 4")


class Avalanche(CommandTest):
    SWEEP = ("avalanche", "--rounds", "18..26", "--samples", "240")

    def test_the_table_the_json_and_the_picture_agree(self) -> None:
        report = json.loads(self.hashjit(*self.SWEEP, "--json"))
        table = self.hashjit(*self.SWEEP, "--svg", "plot.svg")
        self.assertEqual([count["rounds"] for count in report["counts"]], list(range(18, 27)))
        for count in report["counts"]:
            self.assertRegex(
                table, rf"\n +{count['rounds']}  {count['mean']:.6f} +{count['worst_bias']:.5f} "
            )
            self.assertEqual(count["looks_random"], count["rounds"] >= report["first_random"])
        picture = ElementTree.parse(self.folder / "plot.svg").getroot()
        self.assertEqual(len(picture.findall(".//{*}circle")), 2 * 9)
        for text in [table, "".join(picture.itertext())]:
            self.assertIn(f"Bias found at 18 to {report['last_biased']} rounds.", text)
            self.assertIn(f"no bias above 0.2 in 240 samples at {report['first_random']} to 26 rounds.", text)
            self.assertRegex(text, r"no\sproof\sof\ssecurity")
        self.assertEqual(os.listdir(self.folder), ["plot.svg"])

    def test_a_sweep_with_no_passing_count(self) -> None:
        report = json.loads(self.hashjit("avalanche", "-a", "md5,rounds=3", "--samples", "64", "--json"))
        self.assertEqual((len(report["counts"]), report["first_random"]), (3, None))
        self.assertIn("too few", self.hashjit("avalanche", "--rounds", "30", "--samples", "8"))

    def test_refusals_leave_an_old_picture_alone(self) -> None:
        self.write("plot.svg", b"old")
        for rounds in ["0..5", "9..8", "1..1025", "1-9", "..9", "1..2..3", ""]:
            self.refuses("rounds", "avalanche", "--svg", "plot.svg", "--rounds", rounds)
        self.refuses("No such file", *self.SWEEP, "--svg", "gone/plot.svg")
        self.refuses("Is a directory", *self.SWEEP, "--svg", ".")
        limited = ["bash", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "bash", HASHJIT]
        result = self.execute([*limited, *self.SWEEP, "--svg", "plot.svg"])
        self.assertEqual(
            (result.returncode, result.stderr), (2, b"hashjit: can't write plot.svg: File too large\n")
        )
        self.assertEqual(
            {path.name: path.read_bytes() for path in self.folder.iterdir()}, {"plot.svg": b"old"}
        )


class Manual(CommandTest):
    def test_the_walk_prints_what_it_shows(self) -> None:
        """In a `console` block, each line but `...` must begin some line of its command's output."""
        os.symlink(ROOT / "examples", self.folder / "examples")
        environment = {**os.environ, "PATH": os.path.dirname(HASHJIT) + os.pathsep + os.environ["PATH"]}
        blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/experiments.md").read_text(), re.DOTALL)
        self.assertGreater(len(blocks), 3)
        for step in re.split(r"^\$ ", "".join(blocks).replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            result = self.execute(["bash", "-c", command], env=environment)
            self.assertEqual(result.returncode, 0, (command, result.stderr))
            for line in shown:
                self.assertIn("\n" + line.removesuffix("..."), "\n" + result.stdout.decode())
