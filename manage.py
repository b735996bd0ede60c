#!/usr/bin/env python
from opsagent.__main__ import main

if __name__ == "__main__":
    main()
