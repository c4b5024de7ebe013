"""The help, the docs and their examples, the completions, and what is installed."""

import os
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

from support import ROOT, TRACES, Test, Uftrace, needs, peer, program
from support.phone import SERVER, Phone
from support.server import Server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Reference(Test):
    def commands(self):
        listed = self.text("--help").split("Commands\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listed.splitlines()]

    def options(self, command):
        return re.findall(r"^  (--[a-z-]+)", self.text(command, "--help"), re.M)


class Examples(Reference):
    def setUp(self):
        """The files that examples name."""
        for name, source in ("trace", "before"), ("before", "before"), ("after", "after"), ("disk",
                                                                                            "mutex-disk"):
            shutil.copy(ROOT / "examples" / f"{source}.dat", self.folder / f"{name}.dat")
        for name in "tests", "examples":
            (self.folder / name).symlink_to(ROOT / name)
        self.file(Uftrace(["read"]).call(0, 5, 0, "read").folder(), "uftrace.data")
        phone = Phone().smooth(skip=[10, 11]).frame(170_000, 27_000, pause=(171_020, 195_990), by=(SERVER, 2))
        phone.call(171_000, 196_000).slice(100, 900, "frame")
        phone.slice(200, 300, "monitor contention with owner loader (102) waiters=0")
        self.file(phone.as_perfetto(), "android.pftrace")
        shutil.copy(TRACES / "latency-tracers" / "timerlat.txt.gz", self.folder / "timerlat_trace.txt")

    def run_example(self, words):
        """Gives its output."""
        if words[0] == "record":
            # Only its options are read: it must never run here.
            return self.text("record", "--help", *words[1:])
        if words[0] == "view" and "-o" not in words:
            if "--port" in words:
                with socket.create_server(("127.0.0.1", 0)) as free:
                    words[words.index("--port") + 1] = free.getsockname()[1]
            server = Server(self, *words, cwd=self.folder)
            self.assertTrue(server.chart()["tracks"])
            self.assertEqual(server.stop(), 0)
            return ""
        result = self.run_whylate(*words, cwd=self.folder, status=(0, 1) if words[0] == "check" else 0,
                                  env={"LC_ALL": "C.UTF-8"})
        self.assertTrue(result.out or "-o" in words or "matches" in result.err, words)
        return result.out

    def test_help_fits_and_its_examples_run(self):
        for command in self.commands():
            text = self.text(command, "--help")
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
            examples = re.findall(r"^  whylate (.*?)(?:  |$)", text, re.M)
            self.assertTrue(examples, command)
            for example in examples:
                if "<" not in example.replace("'p99<", "").replace("'max<", ""):
                    self.run_example(shlex.split(example.split(" >")[0].replace("812", "118")))

    def run_line(self, line):
        words = shlex.split(re.split(r" {2,}", line)[0])
        words = words[words[0] == "sudo":]
        if words[0] == "sqlite3":
            return peer(*words, cwd=self.folder)
        if words[-1].startswith(">"):
            self.file(self.run_example(words[1:-1]), words[-1][1:])
            return ""
        return self.run_example(words[1:])

    @needs("sqlite3")
    def test_the_docs_examples_run_and_print_what_they_show(self):
        ran = 0
        for page in PAGES:
            text = page.read_text()
            lines = re.findall(r"^    ((?:sudo )?(?:build/)?whylate [^[\n]*)$", text, re.M)
            for line in lines + re.findall(r"`(whylate .*?)`", text) * (page.stem == "habits"):
                if "--mi" not in line:
                    with self.subTest(line):
                        self.run_line(line)
                        ran += 1
            for line, shown in re.findall(r"^    \$ (.*)\n((?:    [^$].*\n|\n(?=    ))*)", text, re.M):
                with self.subTest(line):
                    printed = self.run_line(line)
                    for part in re.sub(r"^    ", "", shown, flags=re.M).split("...\n"):
                        self.assertIn(part, printed)
                    ran += 1
        self.assertGreater(ran, 50)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for name, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), (page, name))
                if heading:
                    self.assertRegex(target.read_text().lower(), f"# {heading.replace('-', '.')}\n")


class Generated(Reference):
    def built(self, name):
        return Path(program()).parent / name

    def test_the_manual_the_docs_and_completions_have_every_option(self):
        manual = self.built("whylate.1").read_text().replace("\\-", "-").replace("\\&", "")
        docs = "".join(page.read_text() for page in PAGES)
        zsh = self.built("_whylate").read_text()
        for command in self.commands():
            for option in self.options(command):
                self.assertIn(option, manual)
                self.assertIn(f"`{option}", docs)
                self.assertIn(option, zsh.split(f"\n{command})\n")[1].split(";;")[0])

    def shell(self, *words):
        result = subprocess.run(words, capture_output=True, text=True, cwd=self.folder,
                                env={**os.environ, "HOME": str(self.folder)})
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [line.split("\t")[0] for line in result.stdout.splitlines()]

    def check_completions(self, complete):
        self.assertEqual(complete("whylate sta"), ["stats"])
        self.assertEqual(sorted(complete("whylate hist --")), sorted(self.options("hist")))
        self.assertEqual(complete("whylate top --of p"), ["power"])
        self.assertEqual(complete("whylate stats --bl"), [])

    @needs("fish")
    def test_a_baseline_completes_as_a_file(self):
        self.file("", "nightly.dat")
        line = f"source {self.built('whylate.fish')}; complete -C 'whylate check --baseline ni'"
        self.assertEqual(self.shell("fish", "-N", "-c", line), ["nightly.dat"])

    def test_bash_completes(self):
        self.check_completions(lambda line: self.shell(
            "bash", "-c",
            f'. {self.built("whylate.bash")}; COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; '
            '_whylate; for word in "${COMPREPLY[@]}"; do echo "$word"; done'))

    @needs("fish")
    def test_fish_completes(self):
        self.check_completions(lambda line: self.shell(
            "fish", "-N", "-c", f"source {self.built('whylate.fish')}; complete -C '{line}'"))

    @needs("zsh")
    def test_zsh_completes(self):
        """In a terminal of zsh's own making, where a tab leaves the line as it is completed."""
        script = f"""zmodload zsh/zpty; zpty z zsh -f
            zpty -w z 'fpath=({self.built("")} $fpath); autoload compinit; compinit -u -D'
            zpty -w z 'whylate() echo "<<$*>>"'
            zpty -w z $'whylate sta\\t --sor\\tmax --of p\\t'
            zpty -r -m z out '*<<s*>>*'; print -r -- "$out"; zpty -d z"""
        printed = subprocess.run(["zsh", "-f", "-c", script], capture_output=True, text=True, timeout=60,
                                 env={**os.environ, "TERM": "dumb"}).stdout
        self.assertIn("<<stats --sort=max --of power>>", printed)
