from xltest.cli import main

main()
