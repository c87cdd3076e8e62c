import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cadscout.config import Config
from cadscout.crawler.http.fetcher import SiteFetcher, open_web


@pytest.fixture
def with_fetcher():
    """Runs `job(fetcher)` with a real fetcher that may reach loopback, and gives its result."""

    def run(job, opened=("loopback",), start_urls=(), secrets=None, **options):
        async def main():
            async with open_web(Config(**{"delay": 0, "retries": 0} | options)) as web:
                return await job(SiteFetcher(web, opened, start_urls, secrets))

        return asyncio.run(main())

    return run


@pytest.fixture
def scrapy(tmp_path):
    """Runs `scrapy crawl manufacturer` in `tmp_path`, with the project's own scrapy.cfg."""

    def run(*arguments):
        shutil.copy(Path(__file__).parents[2] / "scrapy.cfg", tmp_path)
        command = [
            sys.executable,
            "-m",
            "scrapy",
            "crawl",
            "manufacturer",
            "-s",
            "CADSCOUT_DELAY=0",
            *arguments,
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
