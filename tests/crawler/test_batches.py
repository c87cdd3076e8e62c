import asyncio
import subprocess
import sys

from cadscout.config import Config
from cadscout.crawler.page_pipelines import PageChain
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.stages import NamePipeline, PageItem


def judged(maker, groups):
    async def judge():
        chain, results = PageChain(Config()), []
        for names in groups:
            pages = (read_page(maker.routes[maker.path(name)], maker.url + name) for name in names)
            results += await asyncio.gather(
                *(chain.process(PageItem(page)) for page in pages), return_exceptions=True
            )
        return [result.reading if isinstance(result, PageItem) else result for result in results]

    return asyncio.run(judge())


def test_waiting_pages_are_judged_together_and_a_bad_one_fails_alone(maker, monkeypatch):
    alone, sizes, fault = judged(maker, [[name] for name in maker.names]), [], ValueError()
    process_pages = NamePipeline.process_pages

    def fussy(self, items):
        sizes.append(len(items))
        if any(item.page.url.endswith(maker.names[0]) for item in items):
            raise fault
        process_pages(self, items)

    monkeypatch.setattr(NamePipeline, "process_pages", fussy)
    assert judged(maker, [maker.names[:2], maker.names[2:]]) == [fault, *alone[1:]]
    assert sizes == [2, 1, 1, 4]


def test_a_crawl_outside_a_project_does_not_load_scrapy(maker, tmp_path):
    program = f"import sys, cadscout; cadscout.crawl({maker.url!r}, delay=0); print('scrapy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
