from plyworks.cli.main import main

main()
