import asyncio

import pytest

from cadscout.crawler.fetching.fetcher import SiteFetcher, open_web
from cadscout.pipelines.config import Config


@pytest.fixture
def with_fetcher():
    """Runs `job(fetcher)` with a real fetcher that may reach loopback, and gives its result."""

    def run(job, opened=("loopback",), start_urls=(), secrets=None, **options):
        async def main():
            async with open_web(Config(**{"delay": 0, "retries": 0} | options)) as web:
                return await job(SiteFetcher(web, opened, start_urls, secrets))

        return asyncio.run(main())

    return run
