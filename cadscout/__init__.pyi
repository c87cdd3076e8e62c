# The public names. `__init__.py` reads this file, and imports each on first use.

from .addon import Addon as Addon
from .classifiers.answers import classify_description as classify_description
from .classifiers.answers import find_descriptions as find_descriptions
from .classifiers.answers import find_names as find_names
from .classifiers.category.model import classify_category as classify_category
from .classifiers.listings import Listing as Listing
from .classifiers.party.model import classify_party as classify_party
from .crawling import crawl as crawl
from .downloading import download as download
from .errors import CadscoutError as CadscoutError
from .evaluation import evaluate_description as evaluate_description
from .evaluation import evaluate_names as evaluate_names
from .evaluation import evaluate_naming as evaluate_naming
from .evaluation import evaluate_paper as evaluate_paper
from .exporting import export as export
from .exports.json_schema import item_schema as item_schema
from .extraction import extract as extract
from .facet_training import evaluate_category as evaluate_category
from .facet_training import evaluate_party as evaluate_party
from .facet_training import evaluate_topics as evaluate_topics
from .facet_training import train_category as train_category
from .facet_training import train_party as train_party
from .facet_training import train_topics as train_topics
from .linking import link as link
from .pipelines.catalog.catalog import Catalog as Catalog
from .pipelines.catalog.copying import copy_catalog as copy_catalog
from .pipelines.facets.similar import similar as similar
from .pipelines.facets.similar import topics as topics
from .pipelines.indexers.feeding import IndexPipeline as IndexPipeline
from .pipelines.indexers.updating import update_index as update_index
from .pipelines.items import Product as Product
from .pipelines.review.queue import Review as Review
from .pipelines.review.training import train_from_decisions as train_from_decisions
from .pipelines.settle.site import settle as settle
from .rebuilding import rebuild as rebuild
from .review_files import export_questions as export_questions
from .review_files import import_answers as import_answers
from .training import train_description as train_description
from .training import train_names as train_names
from .training import train_naming as train_naming

__version__: str
