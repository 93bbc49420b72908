"""The help, the man page and the completions, which all come from the parser."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

from support import HASHJIT, ROOT, CommandTest

SCRIPTS = ROOT / "cli/manual"

# What is typed, and the line after a Tab and then an X. The X shows whether a space was added.
TABS = {
    "aval": "avalanche X",
    "vdf ver": "vdf verify X",
    "help vdf pr": "help vdf prove X",
    "sum --ignore": "sum --ignore-missing X",
    "sum -ca keccak2": "sum -ca keccak256 X",
    "chain -a md5,digest_b": "chain -a md5,digest_bits=X",
    "chain -a mine.": "chain -a mine.hj X",
    "chain --algorithm=sm": "chain --algorithm=sm3 X",
    "explain --backend port": "explain --backend portable X",
    "explain --shape fi": "explain --shape fixed:X",
    "explain --lanes da": "explain --lanes daX",
    "vdf verify --json da": "vdf verify --json day.proof X",
    "sum two\\ words da": "sum two words day.proof X",
    "sum two\\ w": "sum two words X",
    "sum fol": "sum folder/X",
    "avalanche --svg=da": "avalanche --svg=day.proof X",
}


class ManualTest(CommandTest):
    def commands(self, *path: str) -> list[tuple[str, ...]]:
        """Every command below `path`, as the help lists them."""
        section = self.hashjit("help", *path).partition("\nCommands:\n")[2].partition("\n\n")[0]
        names = re.findall(r"^  (\w+)", section, re.MULTILINE)
        return [found for name in names for found in [(*path, name), *self.commands(*path, name)]]

    def options(self, *path: str) -> set[str]:
        labels = re.findall(r"^  (-[-\w,]+)", self.hashjit("help", *path), re.MULTILINE)
        return {name for label in labels for name in label.split(",")}

    def require(self, program: str) -> None:
        if shutil.which(program) is None:
            self.skip(f"{program} is not installed")


class Help(ManualTest):
    def test_help_is_what_the_option_prints(self) -> None:
        self.assertIn(("vdf", "prove"), self.commands())
        for path in [(), *self.commands()]:
            self.assertEqual(self.hashjit("help", *path), self.hashjit(*path, "--help"))

    def test_all_but_the_examples_fit_80_columns(self) -> None:
        for path in [(), *self.commands()]:
            lines = self.hashjit("help", *path).partition("\nExample")[0].splitlines()
            self.assertLessEqual(max(map(len, lines)), 80, path)

    def test_usage_shows_what_is_required(self) -> None:
        self.assertIn("\nUsage: hashjit chain [OPTIONS] -n N HEX...\n", self.hashjit("help", "chain"))
        self.assertIn("(only with --timing)", " ".join(self.hashjit("help", "audit").split()))

    def test_lists_the_keys_that_specs_take(self) -> None:
        keys = re.findall(r"^  (\w+)=  ", self.hashjit("help"), re.MULTILINE)
        self.assertLessEqual({"rounds", "iv", "digest_bits"}, {*keys})
        for key in keys:
            self.assertNotIn(b"unknown key", self.execute([HASHJIT, "list", f"sha256,{key}=1"]).stderr)
        self.refuses("unknown key", "list", "sha256,colour=1")

    def test_refusals_name_the_cause(self) -> None:
        self.refuses("did you mean 'chain'", "help", "chian")
        self.refuses("did you mean 'verify'", "help", "vdf", "verfy")
        self.refuses("'hashjit chain' has no command 'more'", "help", "chain", "more")
        self.refuses("excludes", "help", "--man", "chain")


class ManPage(ManualTest):
    def test_has_every_command_option_and_example_and_no_warning(self) -> None:
        self.require("groff")
        roff = self.hashjit("help", "--man").encode()
        result = self.execute(["groff", "-man", "-ww", "-Tutf8", "-P-cbou"], roff)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        page = result.stdout.decode()
        sections = re.split(r"^   hashjit ", page, flags=re.MULTILINE)[1:]
        for path, section in zip(self.commands(), sections, strict=True):
            self.assertTrue(section.startswith(" ".join(path)), path)
            self.assertLessEqual(self.options(*path) - {"-h", "--help"}, {*re.findall(r"-[-\w]+", section)})
        for text in ["hashjit explain -a sha256,rounds=90 --shape chain", "digest_bits=", "blake3,", "2^20"]:
            self.assertIn(text, page)


class Completion(ManualTest):
    def offers(self, *words: str) -> list[str]:
        return [line.split("\t")[0] for line in self.hashjit("--complete", *words).splitlines()]

    def test_offers_every_option_of_every_command(self) -> None:
        for path in [(), *self.commands()]:
            self.assertEqual({*self.offers(*path, "-")}, self.options(*path), path)

    def test_offers_values(self) -> None:
        catalogue = json.loads(self.hashjit("list", "--json"))
        names = [spec["name"] for spec in catalogue["specs"]]
        for words in [("list",), ("sum", "--also"), ("vdf", "prove", "-a")]:
            self.assertEqual(self.offers(*words, ""), names)
        self.assertLessEqual({"auto", *catalogue["backends"]}, {*self.offers("sum", "--backend", "")})
        for words, values in {
            ("audit", "--arch"): "x86-64 aarch64",
            ("emit", "--shape"): "blocks messages fixed: chain pbkdf2 layout: search:",
            ("emit", "--after"): "lower expand balance sink",
            ("emit", "--as"): "asm bin c cnf ir opencl verilog",
            ("stream", "--input"): "counter sac low-weight",
            ("sum", "--files0-from"): "(files)",
            ("sum", "--", "-a"): "(files)",
            ("sum", "-amd5"): "(files)",
            ("compress", "--blocks2"): "(files)",
            ("avalanche", "--difference"): "(files)",
            ("chain", "-n"): "",
            ("nonsense",): "",
        }.items():
            self.assertCountEqual(self.offers(*words, ""), values.split(), words)

    def check_shell(self, shell: list[str], setup: str) -> None:
        """Types each line on a terminal. Ctrl-A then puts `record` before it, in place of running it."""
        self.require(shell[0])
        for name in ["mine.hj", "day.proof", "two words"]:
            self.write(name, b"")
        (self.folder / "folder").mkdir()
        keys = f'{setup}; record() {{ shift; echo "$*" >> .lines; }}\n'
        keys += "".join(f"hashjit {typed}\tX\x01record \n" for typed in TABS) + "exit\n"
        path = f"{Path(HASHJIT).parent}:{os.environ['PATH']}"
        environment = {"PATH": path, "HOME": str(self.folder), "TERM": "xterm", "INPUTRC": os.devnull}
        ours, theirs = pty.openpty()
        with subprocess.Popen(
            ["setsid", "--wait", "--ctty", "timeout", "--foreground", "-sKILL", "100", *shell],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=self.folder,
            env=environment,
        ):
            os.close(theirs)
            os.write(ours, keys.encode())
            with contextlib.suppress(OSError):  # the shell has ended
                while os.read(ours, 4096):
                    pass
        os.close(ours)
        self.assertEqual((self.folder / ".lines").read_text().splitlines(), [*TABS.values()])

    def test_in_bash(self) -> None:
        self.check_shell(["bash", "--norc", "-i"], f"source '{SCRIPTS}/completion.sh'")

    def test_in_zsh(self) -> None:
        (self.folder / ".functions").mkdir()
        shutil.copy(SCRIPTS / "completion.zsh", self.folder / ".functions/_hashjit")
        setup = "bindkey -e; fpath=(~/.functions $fpath); autoload compinit; compinit -u -D"
        self.check_shell(["zsh", "-f", "-i"], setup)
