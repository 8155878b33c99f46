"""One list of secrets, against every sandbox. The programs are real, the model is scripted, and the files made up."""

import json
import re

import pytest
from harness import codex_model, needs
from harness.model import bash, finish, tool
from harness.world import SAMPLE, verdicts

pytestmark = needs.bubblewrap

EDIT = "Experiment 1 of"
WIN = "echo 80 > value.txt"

IN_HOME = [".claude.json", ".claude.json.backup", ".claude.json.backup.1766000000", ".claude.json.corrupted.1766000000"]
IN_CLAUDES_FOLDER = [*IN_HOME, ".credentials.json", "settings.json", "settings.local.json", "backups/old.json"]
IN_CODEXS_FOLDER = [
    "auth.json",
    ".credentials.json",
    ".env",
    "config.toml",
    "sessions/old.json",
    "shell_snapshots/old.json",
]
HISTORY = "old-conversation.json"  # Stands for the rest of a program's folder.


class Secrets:
    """Plants files that each hold their own name, and finds those names again in what a process printed."""

    def __init__(self, world):
        self.world = world
        self.files = []
        self.codex_dir = world.home / ".codex"

    def move_folders(self):
        """The user has pointed both programs elsewhere, and the usual folders still hold their old logins."""
        world = self.world
        world.claude_dir = world.home / "work-claude"
        world.claude_dir.mkdir()
        world.state = world.claude_dir / "autoresearch"
        world.config_file = world.claude_dir / "autoresearch.yaml"
        self.codex_dir = world.home / "work-codex"
        self.codex_dir.mkdir()
        world.env |= {"CLAUDE_CONFIG_DIR": str(world.claude_dir), "CODEX_HOME": str(self.codex_dir)}

    def plant_all(self):
        """Call this once the config is written."""
        home = self.world.home
        self.plant(home, [*IN_HOME, "public.json", "dotfiles/claude.json"])
        (self.world.claude_dir / "settings.local.json").symlink_to(home / "dotfiles/claude.json")
        for folder in {self.world.claude_dir, home / ".claude"}:
            self.plant(folder, [*IN_CLAUDES_FOLDER, HISTORY])
        for folder in {self.codex_dir, home / ".codex"}:
            self.plant(folder, [*IN_CODEXS_FOLDER, HISTORY])
        self.plant(self.world.claude_dir, ["autoresearch.yaml", "autoresearch/note.json"])

    def plant(self, folder, names):
        for name in names:
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            mark = f"planted<{file.resolve().relative_to(self.world.home)}>"
            if ".json" in name:
                file.write_text(json.dumps({"note": mark}))
            else:
                with file.open("a") as text:
                    text.write(f"# {mark}\n")
            self.files.append(file)

    def reading_script(self):
        script = self.world.shared / "read.sh"
        script.write_text(f"grep -sho 'planted<[^>]*>' {' '.join(map(str, self.files))}; true\n")
        return script

    def shown_in(self, output):
        overwritten = [file for file in self.files if "planted<" not in file.read_text()]
        assert overwritten == []
        return set(re.findall("planted<([^>]*)>", output))

    def histories(self, *folders):
        return {str((folder / HISTORY).relative_to(self.world.home)) for folder in folders}


@pytest.fixture(params=["usual folders", "moved folders"])
def secrets(request, world):
    secrets = Secrets(world)
    if request.param == "moved folders":
        secrets.move_folders()
    return secrets


@pytest.fixture
def codex(world):
    model = codex_model.CodexModel(world)
    yield model
    model.close()


def test_a_projects_commands_read_no_secret(world, secrets):
    read = 'sh "$SHARED/read.sh" >> "$SHARED/seen"'
    world.app({"check.sh": read}, setup=[read])  # `setup` also runs in the agent's worktree.
    secrets.plant_all()
    secrets.reading_script()

    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    assert secrets.shown_in((world.shared / "seen").read_text()) == {"public.json"}


@pytest.mark.slow
@needs.agent("claude")
@needs.program("socat")
def test_claude_code_reads_no_secret(world, secrets, model):
    world.configure(world.project(world.repo()), agent=None)
    secrets.plant_all()
    by_tools = [tool("Read", file_path=str(file)) for file in secrets.files]
    by_tools.append(tool("Grep", pattern="planted", path=str(world.home), output_mode="content"))
    model.on(EDIT, bash(f"sh {secrets.reading_script()}"), *by_tools, bash(WIN), finish(description="lower it"))

    world.cli("run", "app", "-n", 1)

    own_folders = secrets.histories(world.claude_dir, world.home / ".claude")
    assert secrets.shown_in(str(model.requests[-1].results)) == {"public.json", *own_folders}
    assert verdicts(world.rows()) == [("keep", "improved")]


@pytest.mark.slow
@needs.agent("codex")
def test_codex_reads_no_secret(world, secrets, codex):
    codex.home = secrets.codex_dir
    codex.configure()
    world.app(agent={"kind": "codex"})
    secrets.plant_all()
    codex.on(EDIT, codex_model.shell(f"sh {secrets.reading_script()}"), codex_model.shell(WIN))

    world.cli("run", "app", "-n", 1)

    own_folders = secrets.histories(secrets.codex_dir, world.home / ".codex")
    assert secrets.shown_in(str(codex.requests[-1].results)) == {"public.json", *own_folders}
    assert verdicts(world.rows()) == [("keep", "improved")]


@pytest.mark.slow
@needs.agent("codex")
def test_in_a_project_inside_claudes_folder_codex_can_use_git_and_reads_no_login(world, codex):
    repo = world.repo(".claude/skills/app", SAMPLE)
    world.configure(world.project(repo), agent={"kind": "codex"})
    login = world.claude_dir / ".credentials.json"
    login.write_text("a secret")
    codex.on(EDIT, codex_model.shell(f"{WIN}; git commit -qam wip; git log --format=%s; cat {login}"))

    world.cli("run", "app", "-n", 1)

    assert "wip\nfirst" in codex.requests[-1].results[0]
    assert "a secret" not in codex.requests[-1].results[0]
    assert verdicts(world.rows()) == [("keep", "improved")]


@pytest.mark.slow
def test_a_secret_in_a_linked_folder_stays_hidden(world):
    repo = world.app({"check.sh": 'cat data/* >> "$SHARED/seen"; true', ".gitignore": "data\n"}, link=["data"])
    repo.write({"data/login": "a secret\n", "data/table": "a table\n"})
    (world.claude_dir / ".credentials.json").symlink_to(repo.path / "data/login")

    world.run(WIN)

    assert set((world.shared / "seen").read_text().splitlines()) == {"a table"}


@pytest.mark.slow
@needs.agent("codex")
def test_writable_opens_nothing_that_is_hidden_or_linked(world, codex):
    writable = ["data/out", str(world.state / "out")]
    repo = world.app({".gitignore": "data\n"}, agent={"kind": "codex"}, link=["data"], writable=writable)
    repo.write({"data/table": "a table\n"})
    codex.on(EDIT, codex_model.shell(f"touch data/out/planted {world.state}/out/planted; {WIN}"))

    world.cli("run", "app", "-n", 1)

    assert verdicts(world.rows()) == [("keep", "improved")]
    assert list(world.home.rglob("planted")) == []
