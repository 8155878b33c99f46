"""Fetching real packages from their registries."""

import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

_REGISTRY_SETTINGS = ("PATH", "HOME", "PIP_", "NPM_CONFIG_", "NODE_EXTRA_CA_CERTS", "SSL_CERT_", "HTTPS_PROXY")
_PIP_DOWNLOAD = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir"]
_DEBIAN_SOURCES = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main\n"
)


def pypi_wheel(package, version):
    """Like each of the others, this returns the package's files, as bytes by path."""
    with _scratch() as folder:
        run_client([*_PIP_DOWNLOAD, "--only-binary", ":all:", f"{package}=={version}"], folder)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}


def pypi_source(package, version):
    with _scratch() as folder:
        run_client([*_PIP_DOWNLOAD, "--no-binary", package, f"{package}=={version}"], folder)
        return _unpacked(next(folder.glob("*.tar.gz")))


def npm_package(package, version):
    with _scratch() as folder:
        run_client(["npm", "pack", "--ignore-scripts", "--cache", "cache", f"{package}@{version}"], folder)
        return _unpacked(next(folder.glob("*.tgz")))


def debian_source(package):
    """The authors' own release, as Debian 12 has it. The machine's lists of packages are left alone."""
    with _scratch() as folder:
        (folder / "lists" / "partial").mkdir(parents=True)
        (folder / "sources.list").write_text(_DEBIAN_SOURCES)
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={folder}/sources.list",
            "-oDir::Etc::SourceParts=-",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}",
        ]
        run_client([*apt, "update"], folder)
        run_client([*apt, "source", "--download-only", package], folder)
        return _unpacked(next(folder.glob("*.orig.tar.gz")))


def run_client(command, folder):
    """Run a registry's client, which gets only the variables that tell it where its registry is."""
    env = {name: value for name, value in os.environ.items() if name.upper().startswith(_REGISTRY_SETTINGS)}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"Could not fetch {command[-1]}:\n{done.stderr}")


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _unpacked(tarball):
    """The paths lack the one folder that holds everything."""
    files = {}
    with tarfile.open(tarball) as archive:
        for member in archive:
            if member.isfile():
                _, path = member.name.split("/", 1)
                files[path] = archive.extractfile(member).read()
    return files
