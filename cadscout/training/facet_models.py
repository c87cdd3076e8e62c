"""Fits and measures the category, party and topic models on a user's own data or on the training data."""

from pathlib import Path

from cadscout.catalog.catalog import Catalog
from cadscout.classifiers.evaluation.report import Confusion, Section, Table
from cadscout.classifiers.topics.model import Topic, load_topics
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.progress import Track, silently
from cadscout.errors import InputError
from cadscout.extras import needs_extra
from cadscout.formats.output import replacing
from cadscout.search.topic_store import listing_of
from cadscout.training.facet_examples import listing_in, listing_rows, read_categorised, read_parties
from cadscout.training.rebuild import open_corpus
from cadscout.training.text_models import File, check_output, reporting

with needs_extra("train", "training"):
    from cadscout.classifiers.evaluation import category, party, topics
    from cadscout.classifiers.evaluation.scores import Score
    from cadscout.classifiers.training.category import fitting as categories
    from cadscout.classifiers.training.party import fitting as parties
    from cadscout.classifiers.training.topics import fitting as topic_fitting

OWN = "your products"


def train_category(examples: File, output: File, *, track: Track = silently) -> Score:
    """Write a model of the categories in a table, and give its cross-validated figures."""
    check_output(output, examples)
    read = read_categorised(examples)
    with replacing(Path(output)) as file:
        file.write(categories.train_category(read).to_bytes())
        return category.cross_validate(read, OWN, track, rivals=()).scores()[0]


def train_party(examples: File, output: File) -> Score:
    """Write a model that tells companies from persons, and give its figures on a fifth of the names."""
    check_output(output, examples)
    read = read_parties(examples)
    with replacing(Path(output)) as file:
        file.write(parties.train_party(read).to_bytes())
        return party.on_own_names(read, rivals=False)[0].score()


def train_topics(
    products: File | Catalog, output: File, *, method: str = "blend", count: int = topic_fitting.TOPICS
) -> list[Topic]:
    """Write a topic model of the products in a table or a catalogue, and give their topics."""
    if isinstance(products, Catalog):
        listings = list(map(listing_of, products.products()))
    else:
        check_output(output, products)
        listings = list(map(listing_in, listing_rows(products)))
    with replacing(Path(output)) as file:
        model = topic_fitting.train_topics(listings, method, count)
        file.write(model.to_bytes())
    return model.topics(listings)


def evaluate_category(
    examples: File | None = None,
    *,
    data: File | None = None,
    report: File | None = None,
    track: Track = silently,
) -> list[Score]:
    """Compare the five models on a table of `examples`, or on the unseen makers in the training `data`."""
    source = _source(examples, data, report)
    with reporting(report, "Categories") as sections:
        if isinstance(source, Corpus):
            comparisons = [category.on_makers(source), category.on_own_classes(source, track)]
        else:
            comparisons = [category.cross_validate(read_categorised(source), OWN, track)]
        sections += [comparison.section() for comparison in comparisons]
    return [score for comparison in comparisons for score in comparison.scores()]


def evaluate_party(
    examples: File | None = None, *, data: File | None = None, report: File | None = None
) -> list[Score]:
    """Compare the four models on a table of `examples`, or on the lists in the training `data`."""
    source = _source(examples, data, report)
    with reporting(report, "Company or person") as sections:
        outcomes = (
            party.on_lists(source) if isinstance(source, Corpus) else party.on_own_names(read_parties(source))
        )
        scores = [outcome.score() for outcome in outcomes]
        parts: list[Table | Confusion] = [Table.of("Figures", scores), *(own.confusion() for own in outcomes)]
        sections.append(Section("Names", "No name that is measured was trained on.", parts))
    return scores


def evaluate_topics(
    examples: File | None = None, *, data: File | None = None, report: File | None = None
) -> list[topics.Result]:
    """How many of a product's ten nearest from other makers share its category, by each method."""
    source, model = _source(examples, data, report), load_topics()
    with reporting(report, "Similar products") as sections:
        if isinstance(source, Corpus):
            word2vec = topic_fitting.train_topics(topic_fitting.corpus_listings(source), "word2vec")
            tasks = topics.makers_tasks(source)
        else:
            word2vec, tasks = None, {OWN: read_categorised(source, with_makers=True)}
        results = [one for task, own in tasks.items() for one in topics.compare(task, own, model, word2vec)]
        found = model.topics([example.listing for example in next(iter(tasks.values()))])
        rows = [[topic.products, " ".join(topic.words)] for topic in found]
        tables = [Table.of("Of the ten nearest", results), Table("Topics", ["products", "words"], rows)]
        sections.append(Section("Neighbours", "How many share the product's category.", tables))
    return results


def _source(examples: File | None, data: File | None, report: File | None) -> File | Corpus:
    check_output(report, examples)
    if examples is not None and data is None:
        return examples
    if data is None or examples is not None:
        raise InputError("give either a file of examples or the folder of training data")
    return open_corpus(Path(data))
