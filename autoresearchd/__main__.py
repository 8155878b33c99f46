"""The entry point."""


def main() -> None:
    from autoresearchd.cli.main import cli

    cli(prog_name="autoresearchd")


if __name__ == "__main__":
    main()
