"""What avalanche says that it found, its choice of inputs, its table and its picture."""

import json
import math
import subprocess
from typing import Any
from xml.etree import ElementTree

from support import HASHJIT, CommandTest

MD5 = ("avalanche", "-a", "md5")
# Den Boer and Bosselaers' differential. Each of MD5's first 32 rounds keeps it if two top bits agree.
TOP_BITS = "--words --state-difference 80000000:80000000:80000000:80000000 --expected 0:0:0:0"


class Sweeps(CommandTest):
    def report(self, options: str) -> Any:
        return json.loads(self.hashjit(*MD5, "--json", *options.split()))

    def picture(self) -> ElementTree.Element:
        return ElementTree.parse(self.folder / "plot.svg").getroot()

    def test_the_start_of_a_range_is_no_first_count(self) -> None:
        table = self.hashjit(*MD5, "--rounds", "40..41", "--svg", "plot.svg")
        for text in [table, "".join(self.picture().itertext())]:
            self.assertIn("Found no bias above 0.048 in 4,096 samples at 40 to 41 rounds.", text)
            self.assertIn("Counts below 40 were not measured.", text)
            self.assertNotRegex(text, "(?i)first|biased")
        report = self.report("--rounds 40..41")
        self.assertEqual((report["first_random"], report["last_biased"]), (None, None))

    def test_more_samples_find_bias_at_more_rounds(self) -> None:
        few, many = (self.report(f"--rounds 24..25 --bits 480..511 --samples {n}") for n in [256, 65536])
        self.assertEqual((few["counts"][1]["looks_random"], many["last_biased"]), (True, 25))

    def test_a_range_of_input_bits(self) -> None:
        # Eight rounds read eight words, so the later bits flip nothing.
        report = self.report("--rounds 8 --samples 64 --bits 256..300")
        [count] = report["counts"]
        self.assertEqual((report["first_input_bit"], report["input_bits"]), (256, 45))
        self.assertEqual((count["mean"], count["worst_input_bit"]), (0, 256))
        self.assertGreater(self.report("--rounds 8 --samples 64 --bits 255")["counts"][0]["mean"], 0)

    def test_the_heading_names_the_inputs(self) -> None:
        for bits, words in [("5", "input bit 5 by"), ("5..6", "input bits 5 to 6 by")]:
            self.assertIn(words, self.hashjit(*MD5, "--rounds", "3", "--samples", "64", "--bits", bits))

    def test_a_difference_of_one_bit_is_that_bit(self) -> None:
        [bit] = self.report("--rounds 6 --bits 24")["counts"]
        self.write("delta.txt", b"80000000" + b", 0" * 15)
        for difference in ["00000080" + "00" * 60, "delta.txt --words"]:
            report = self.report(f"--rounds 6 --difference {difference}")
            [count] = report["counts"]
            self.assertEqual((report["difference"], count["worst_input_bit"]), ("00000080" + "00" * 60, None))
            self.assertEqual((count["mean"], count["worst_bias"]), (bit["mean"], bit["worst_bias"]))

    def test_a_differential_has_its_derived_probability(self) -> None:
        options = f"--rounds 5..9 --samples 2^17 --random-states {TOP_BITS}"
        report = self.report(f"{options} --threads 1")
        self.assertEqual((report["state_difference"], report["difference"]), ("00000080" * 4, None))
        self.assertEqual((report["expected"], report["random_states"]), ("00" * 16, True))
        threaded = self.report(f"{options} --threads 3")
        for count, other in zip(report["counts"], threaded["counts"], strict=True):
            mean = 2 ** (17 - count["rounds"])
            self.assertLess(abs(count["matches"] - mean), 4 * math.sqrt(mean))
            self.assertAlmostEqual(count["log2_probability"], math.log2(count["matches"]) - 17)
            self.assertEqual(count["matches"], other["matches"])

    def test_a_differential_starts_from_the_given_state(self) -> None:
        for state, matches in [("0:0:0:0", 100), ("0:0:0:80000000", 0)]:
            [count] = self.report(f"--rounds 1 --samples 100 --state {state} {TOP_BITS}")["counts"]
            self.assertEqual(count["matches"], matches)

    def test_the_interval_leaves_a_fortieth_in_each_tail(self) -> None:
        def tail(counts: range, log2: float) -> float:
            p: float = 2**log2
            return sum(math.comb(200, k) * p**k * (1 - p) ** (200 - k) for k in counts)

        for count in self.report(f"--rounds 1..6 --samples 200 --random-states {TOP_BITS}")["counts"]:
            self.assertAlmostEqual(tail(range(count["matches"], 201), count["log2_least"]), 0.025)
            self.assertAlmostEqual(tail(range(count["matches"] + 1), count["log2_most"]), 0.025)

    def test_a_differential_that_never_or_always_holds(self) -> None:
        options = f"--rounds 64 --samples 1000 --random-states {TOP_BITS}"
        [count] = self.report(options)["counts"]
        self.assertEqual((count["matches"], count["log2_probability"], count["log2_least"]), (0, None, None))
        self.assertRegex(self.hashjit(*MD5, *options.split()), r"\n +64 +0 +0 +0 to 2\^-8\.085 ")
        always = self.hashjit(*MD5, *options.split(), "--mask", "0:0:0:0")
        self.assertRegex(always, r"\n +64 +1,000 +1 +2\^-0\.005 to 1 ")

    def test_refusals(self) -> None:
        self.refuses("it needs a difference", *MD5, "--expected", "00" * 16)
        self.refuses("expected: it has 1 bytes", *MD5, "--state-difference", "11" * 16, "--expected", "00")
        self.refuses("--state has 2 hex digits", *MD5, "--state", "00")
        self.refuses("--expected", *MD5, "--mask", "00" * 16)
        self.refuses("only one HEX may be -", *MD5, "--state", "-", "--difference", "-")
        self.refuses("--bits", *MD5, "--bits", "0..512")
        self.refuses("--bits: the range 9..8 is empty", *MD5, "--bits", "9..8")
        self.refuses("--difference has 2 hex digits, and this spec needs 128", *MD5, "--difference", "80")
        self.refuses("it is zero", *MD5, "--difference", "00" * 64)
        self.refuses("excludes", *MD5, "--bits", "1", "--difference", "11" * 64)

    def test_no_line_is_wider_than_80_columns(self) -> None:
        long = "sha512,iv=" + ":".join(["123456789abcdef"] * 8)
        for spec, rounds in [(long, "22..26"), ("shake128", "1..4")]:
            table = self.hashjit("avalanche", "-a", spec, "--rounds", rounds, "--samples", "100")
            self.assertLessEqual(max(map(len, table.splitlines())), 80, table)

    def test_a_row_reaches_a_pipe_while_the_sweep_goes_on(self) -> None:
        # All the rows together are too few to fill a buffer, so only a flush brings one early.
        command = [HASHJIT, *MD5, "--rounds", "1..40", "--samples", "100000", "--threads", "1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            row = next(line for line in process.stdout if line.endswith("biased\n"))
            process.kill()
            self.assertEqual(row.split()[0], "1")
            self.assertNotIn("Bias found", process.stdout.read())

    def test_the_picture_has_a_log_axis_and_maps_the_last_biased_count(self) -> None:
        report = self.report("--rounds 20..28 --bits 448..511 --svg plot.svg")
        picture = self.picture()
        self.assertIn(f"at {report['last_biased']} rounds, the last biased", "".join(picture.itertext()))
        heights = [float(dot.attrib["cy"]) for dot in picture.findall(".//{*}circle")[9:]]
        logs = [math.log(count["worst_bias"]) for count in report["counts"]]
        slope = (heights[-1] - heights[0]) / (logs[-1] - logs[0])
        for height, log in zip(heights, logs, strict=True):
            self.assertAlmostEqual(height, heights[0] + slope * (log - logs[0]), delta=0.3)
