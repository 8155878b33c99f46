"""Who pays for Claude Code, when its credentials are in the Keychain."""

import hashlib

import pytest

LOGIN = '{"claudeAiOauth":{"accessToken":"made-up"}}'


@pytest.mark.parametrize(
    ("secret", "billing"),
    [(LOGIN, "subscription"), (LOGIN.encode().hex(), "subscription"), ('{"mcpOAuth":{}}', "api"), (None, "api")],
    ids=["login", "in hexadecimal", "only MCP tokens", "nothing"],
)
def test_a_login_there_is_a_subscription(world, mac, secret, billing):
    world.configure(world.project(world.repo()), agent=None)
    if secret:
        mac.save_in_keychain(secret)
    status = world.json("status")
    assert status["billing"] == billing
    assert not [warning for warning in status["warnings"] if "socat" in warning]


def test_another_claude_folder_has_a_login_of_its_own(world, mac):
    world.configure(world.project(world.repo()), agent=None)
    world.env["CLAUDE_CONFIG_DIR"] = folder = f"{world.claude_dir}/"
    mac.save_in_keychain(LOGIN)
    assert world.json("status")["billing"] == "api"
    mac.save_in_keychain(LOGIN, f"Claude Code-credentials-{hashlib.sha256(folder.encode()).hexdigest()[:8]}")
    assert world.json("status")["billing"] == "subscription"
    world.cli("install")
    assert f"<string>{folder}</string>" in mac.plist.read_text()
