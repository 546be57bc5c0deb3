from utango_hook.cli.main import main

main()
