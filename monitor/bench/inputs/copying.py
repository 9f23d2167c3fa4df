"""Run by `season` in the throwaway site's environment: the benchmark's own process must never open a database."""

import sys

import django

if __name__ == "__main__":
    django.setup()
    from monitor.bench.inputs.rows import multiply

    print(multiply(*map(int, sys.argv[1:])))
