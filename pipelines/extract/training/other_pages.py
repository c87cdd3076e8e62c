"""The composed pages that are no products, among them those that are easily taken for one."""

from html import escape

from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.site_template import SiteTemplate


class OtherPages(SiteTemplate):
    def other_pages(self, count: int) -> list[LabelledPage]:
        kinds = [self.story, self.listing, self.service] * 2 + [self.library, self.trouble]
        kinds += [self.manual, self.software, self.calculator, self.project, self.series, self.series]
        return [make() for make in self.chance.sample(kinds, count)]

    def manual(self) -> LabelledPage:
        steps = "".join(f"<li>{escape(self.notice()[:120])}" for _ in range(self.chance.randint(2, 8)))
        chapters = "".join(
            f"<h3>{number}. {self.say('chapters')}</h3>{self.paragraphs([self.notice()])}"
            for number in range(1, self.chance.randint(2, 5))
        )
        title = self.say("manual").format(self.pick([self.item()[0], self.code()]))
        content = self.paragraphs(self.item()[1][: self.pick([0, 1])]) + f"{chapters}<ol>{steps}</ol>"
        return self.page(self.pick(["guides", "guides", "products", None]), title, content)

    def software(self) -> LabelledPage:
        versions = "".join(
            f"<tr><td>V{number}.{self.number() % 10}<td>{2015 + number}-03-1{number}<td>Windows 10"
            f"<td>{self.links([self.say('downloads')])}"
            for number in range(self.chance.randint(1, 4))
        )
        title = self.say("software").format(self.pick([self.brand, self.code(), self.item()[0].split()[0]]))
        content = self.paragraphs([self.notice(), *self.item()[1][:1]]) + f"<table>{versions}</table>"
        return self.page(self.pick(["guides", "downloads", None]), title, self.picture(title) + content)

    def calculator(self) -> LabelledPage:
        labels = self.chance.sample(self.phrases["labels"], self.chance.randint(2, 4))
        fields = "".join(f'<div><label>{label} (mm)</label><input type="number"></div>' for label in labels)
        content = f"{self.paragraphs([self.notice()])}<form>{fields}<button>OK</button></form>"
        return self.page(self.pick(["guides", None]), self.say("calculator").format(self.category()), content)

    def project(self) -> LabelledPage:
        """A reference: a place, a few facts, and words about the products that were used there."""
        place = self.pick(self.corpus.companies)[:30]
        values = [self.pick(self.corpus.companies)[:20], 2005 + self.number() % 20, self.brand]
        facts = "".join(f"<li>{self.say('facts')}: {escape(str(value))}" for value in values)
        content = self.paragraphs([self.news(), *self.item()[1][:2]]) + f"<ul>{facts}</ul>" * self.maybe(0.7)
        title = self.say("project").format(place)
        return self.page(self.pick(["projects", "projects", None]), title, self.picture(title) + content)

    def series(self) -> LabelledPage:
        """A range overview: it is described like a product, and leads on to its members."""
        name, sentences = self.item()
        series = self.pick([(name or self.brand).split()[0], self.code()])
        title = self.pick([f"{series} {self.say('series')}", series, self.category()])
        members = self.tiles(self.chance.randint(3, 8), series)
        return self.page("products", title, self.picture(title) + self.paragraphs(sentences[:4]) + members)

    def story(self) -> LabelledPage:
        texts = [self.news() for _ in range(self.pick([1, 1, 2, 3, 6]))]
        title = " ".join((texts[0] if self.maybe(0.3) else self.news()).split()[: self.chance.randint(3, 11)])
        date = f"<p>{self.number() % 28 + 1}.{self.number() % 12 + 1}.{2010 + self.number() % 20}</p>"
        return self.page("news", title, date * self.maybe(0.4) + self.picture(title) + self.paragraphs(texts))

    def listing(self) -> LabelledPage:
        title = self.category() if self.maybe(0.6) else self.say("products")
        introduction = self.paragraphs(self.item()[1][:2]) if self.maybe(0.25) else ""
        return self.page(
            self.pick(["products", None]), title, introduction + self.tiles(self.chance.randint(3, 20))
        )

    def service(self) -> LabelledPage:
        texts = [self.pick([self.news, self.notice])() for _ in range(self.pick([0, 1, 1, 2, 5]))]
        content = self.paragraphs(texts) + (self.files() if self.maybe(0.2) else "")
        if self.maybe(0.25):
            example = self.page(
                None, " ".join(self.news().split()[:5]), content + self.tiles(self.pick([0, 3]))
            )
            example.url = example.url[: example.url.index("/", 8) + 1]
            return example
        return self.page(None, self.say(self.pick(["service", "service", "news"])), content)

    def trouble(self) -> LabelledPage:
        """An error, a login or an empty shell, at any address."""
        title = self.say("trouble")
        excuse = self.paragraphs([self.say("excuse")]) if self.maybe(0.7) else ""
        example = self.page(self.pick(["products", None]), title, excuse)
        if self.maybe(0.5):
            example.url = self.page("products", self.item()[0], "").url
        if self.maybe(0.5):
            example.body = f"<title>{title}</title>" * self.maybe(0.7) + f"<h1>{title}</h1>" * self.maybe(0.7)
            example.body += f"<div>{excuse}</div>"
        return example

    def library(self) -> LabelledPage:
        names = [escape(self.item()[0]) for _ in range(self.chance.randint(0, 20))]
        rows = "".join(f"<tr><td>{name}<td>{self.number() % 900} kB<td>{self.files()}" for name in names)
        return self.page(None, self.say("downloads"), f"<table>{rows}</table>" if rows else self.files())
