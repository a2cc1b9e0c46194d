from plyworks._cli.main import main

main()
