from dejacheck.cli.app import main

main()
