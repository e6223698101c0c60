from pagewarden_cli.main import main

raise SystemExit(main())
