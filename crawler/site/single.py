"""Fetches one page or file of a crawled site into the catalogue, outside any crawl."""

from scrapy.crawler import Crawler
from scrapy.spiders import Spider

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.config import Config
from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.http.fetcher import SiteFetcher, open_web
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.instructions import Instructions
from cadscout.crawler.site.visits import Visitor
from cadscout.database.records import Site, Task, TaskKind
from cadscout.errors import InputError

MOST_FILES = 50
"""Of an added page's files, so many are looked at now. The next crawl looks at the others."""


def fetch_into(catalog: Catalog, site: Site, kind: TaskKind, url: str) -> None:
    """With the rights that the site's crawl had, but without its headers, which are never stored."""
    with catalog.database.site_lock(site.id):
        run_to_end(_fetch(catalog, site, Task(kind, url), Config.load()))


async def _fetch(catalog: Catalog, site: Site, task: Task, config: Config) -> None:
    report = catalog.last_report(site)
    job = SiteJob(start_urls=(report.url if report else task.url,))
    crawler = Crawler(Spider, config.as_settings())
    crawler.spider = Spider("single")
    chain = await PageChain.open(crawler, config)
    log, scope = CrawlLog(catalog.database, site), SiteScope(job, site.hosts)
    instructions = Instructions.load(log)
    instructions.product_pages.add(task.url)
    async with open_web(config) as web:
        fetcher = SiteFetcher(web, site.opened, job.start_urls)
        visitor = Visitor(fetcher, log, scope, chain, instructions=instructions)
        visit = await visitor.visit(task)
        is_found = visit.page if task.kind == "page" else visit.file and visit.file.members
        if not is_found:
            causes = {"disallowed": "robots.txt forbids it", "read": "it holds no CAD file"}
            raise InputError(
                f"cannot add {task.url}: {visit.note or causes.get(visit.outcome, visit.outcome)}"
            )
        visitor.record(visit)
        for address in visit.files(task.url)[:MOST_FILES]:
            visitor.record(await visitor.visit(Task("file", address)))
    await chain.close_spider_async()
