from safeprob_cli.cli.main import main

main()
