"""Every feature through every interface: at a small size, at the usual one, and at ten times that.

python -m benchmarks [--size 300] [FEATURE...]
"""

import argparse
import os
import tempfile
from contextlib import chdir
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["CADSCOUT_DELAY"] = "0"

import benchmarks.geometry  # noqa: F401
from benchmarks.features import FEATURES, Workload

SMALL = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=300, help="the usual number of products")
    parser.add_argument("features", nargs="*", help=f"some of: {', '.join(FEATURES)}")
    options = parser.parse_args()
    if unknown := set(options.features) - set(FEATURES):
        parser.error(f"unknown feature {unknown.pop()}")
    sizes, rows = (SMALL, options.size, 10 * options.size), {}
    # The first round only loads what this process needs.
    for size in (SMALL, *sizes):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch), Workload(Path(scratch), size) as load:
            for name in options.features or FEATURES:
                for interface, cost in FEATURES[name](load):
                    rows.setdefault((name, interface), []).append(cost)
    print("| feature | interface |", " | ".join(f"{size:,}" for size in sizes), "| growth | MB |")
    print("|---|---|---:|---:|---:|---:|---:|")
    for (name, interface), (_, *costs) in rows.items():
        times = " | ".join(f"{1000 * cost.seconds:,.0f}" for cost in costs)
        memory = f"{costs[1].megabytes:.0f}, {costs[2].megabytes:.0f}" if costs[2].megabytes else ""
        print(f"| {name} | {interface} | {times} | {costs[2].seconds / costs[1].seconds:.1f} | {memory} |")


if __name__ == "__main__":
    main()
