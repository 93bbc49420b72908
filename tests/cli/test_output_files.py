"""The files that the command writes, seen through `avalanche --svg`."""

import os
import stat

from support import HASHJIT, CommandTest

SWEEP = ("avalanche", "-a", "md5", "--rounds", "2", "--samples", "8", "--svg")
BOTH = r"(?s)^before\nmd5: .*\nrounds +mean.*\n<.*</svg>\s*$"


class Picture(CommandTest):
    def check_drawn(self, name: str) -> None:
        self.assertIn("</svg>", (self.folder / name).read_text())

    def test_an_old_file_keeps_its_mode_and_a_new_one_follows_the_umask(self) -> None:
        path = self.folder / "plot.svg"
        self.execute([HASHJIT, *SWEEP, path.name], umask=0o027)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)
        for mode in [0o600, 0o666]:
            path.write_text("old")
            path.chmod(mode)
            self.hashjit(*SWEEP, path.name)
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), mode)
            self.check_drawn(path.name)

    def test_a_stream_that_is_already_open_loses_nothing(self) -> None:
        for shell in [
            '{ echo before; "$@" /dev/stdout; } | cat > out',
            '{ echo before; "$@" /dev/stdout; } > out',
            'echo before > out; "$@" /dev/stdout >> out',
            'echo before > out; "$@" /dev/fd/3 >> out 3>> out',
            'echo before > out; "$@" out >> out',
        ]:
            self.assertEqual(self.execute(["bash", "-c", shell, "bash", HASHJIT, *SWEEP]).stderr, b"")
            self.assertRegex((self.folder / "out").read_text(), BOTH, shell)

    def test_a_named_pipe_is_written_in_place(self) -> None:
        os.mkfifo(self.folder / "pipe")
        self.execute(["bash", "-c", 'cat pipe > out & "$@" pipe; wait', "bash", HASHJIT, *SWEEP])
        self.check_drawn("out")
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_the_longest_name_is_written(self) -> None:
        name = "x" * os.pathconf(self.folder, "PC_NAME_MAX")
        self.hashjit(*SWEEP, name)
        self.check_drawn(name)
        self.assertEqual(os.listdir(self.folder), [name])
        self.refuses("name too long", *SWEEP, name + "x")

    def test_a_link_stays_a_link(self) -> None:
        (self.folder / "plots").mkdir()
        link = self.folder / "plots/link"
        link.symlink_to("plot.svg")
        for _ in ["the file is made", "the file is replaced"]:
            self.hashjit(*SWEEP, "plots/link")
            self.assertTrue(link.is_symlink())
            self.check_drawn("plots/plot.svg")
        os.symlink("loop", self.folder / "loop")
        self.refuses("ymbolic link", *SWEEP, "loop")  # glibc and musl word it differently.

    def test_what_cannot_be_replaced_is_refused_before_the_work(self) -> None:
        locked = self.folder / "locked"
        locked.mkdir()
        for name, mode in [("locked/plot.svg", 0o666), ("plot.svg", 0o444)]:
            (self.folder / self.write(name, b"old")).chmod(mode)
        locked.chmod(0o555)
        for name in ["locked/plot.svg", "plot.svg"]:
            result = self.unprivileged(*SWEEP, name)
            self.assertEqual((result.returncode, result.stdout), (2, b""))
            self.assertIn(b"Permission denied", result.stderr)
            self.assertEqual((self.folder / name).read_text(), "old")
