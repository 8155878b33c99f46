"""Secrets, in the forms in which people type them."""

import pytest

from autoresearchd.friction.excerpts import Scrubber


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use AKIA{}", "IOSFODNN7EXAMPLE"),
        ("the token xoxb-123-456-{} works", "abcdef"),
        ("the key sk-ant-api03-{}", "plain-words-only"),
        ("connect to postgres://app:{}@db/app", "hunter"),
        ("the password is {}, I think", "hunter"),
        ("the password for staging was {}", "hunter2x"),
        ("**password**: {}", "hunter2x"),
        ("DB_PASS={} alembic", "hunter"),
        ("redis://:{}@db", "hunter"),
        ("redis-cli -a {} ping", "hunter"),
        ("log in with password {}", "hunter2"),
        ('DB_PASSWORD="{}" make run', "two words"),
        ("AWS_SECRET_ACCESS_KEY={} deploy", "plain"),
        ("deploy --api-key {}", "hunter"),
        ("curl -H 'Authorization: Bearer {}'", "hunter"),
        ("curl -u app:{} localhost", "hunter"),
        ("mysql -u root -p{}", "hunter"),
        ("try {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("try {}", "9f86d081884c7d659a2feaa0c55ad015"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END", "short"),
        ("word " * 46 + "{} and more", "my-own-gateway"),
    ],
)
def test_a_secret_is_removed_before_the_text_is_cut(text, secret, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "my-own-gateway")
    excerpt = Scrubber().excerpt(text.format(secret))
    assert secret[:5] not in excerpt and "[secret]" in excerpt


@pytest.mark.parametrize(
    "text",
    [
        "Rename getUserAccountSettingsById in src/components/AccountSettings/index.tsx",
        "Add a password reset page, and count each token once",
        "python3 -m pytest tests/test_sha256_digests.py",
    ],
)
def test_ordinary_words_stay(text):
    assert Scrubber().excerpt(text) == text
