"""A Keychain that locks itself during the night."""

from autoresearchd.agents.claude import keychain


def test_a_locked_keychain_is_no_logout_and_a_missing_item_is(world, monkeypatch):
    monkeypatch.setenv("PATH", world.env["PATH"])
    monkeypatch.setattr(keychain, "_last_answers", {})

    def holds_login_when(security):
        world.stand_in("security", security)
        keychain._holds.cache_clear()
        return keychain.holds(b"login")

    assert [holds_login_when(script) for script in ("echo login", "exit 36", "exit 44")] == [True, True, False]
    keychain._holds.cache_clear()
