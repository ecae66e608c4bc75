from smsift.cli import main

raise SystemExit(main())
