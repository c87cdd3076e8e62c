# The public names. `__init__.py` reads this file, and imports each on first use.

from .addon import Addon as Addon
from .api.crawl import crawl as crawl
from .api.download import download as download
from .api.edit import edit as edit
from .api.export import export as export
from .api.extract import extract as extract
from .api.inspect import inspect as inspect
from .api.link import link as link
from .api.review import Review as Review
from .api.review_sheets import export_questions as export_questions
from .api.review_sheets import import_answers as import_answers
from .api.similar import similar as similar
from .api.similar import topics as topics
from .catalog.catalog import Catalog as Catalog
from .catalog.copying import copy_catalog as copy_catalog
from .classifiers.category.model import classify_category as classify_category
from .classifiers.core.listings import Listing as Listing
from .classifiers.party.model import classify_party as classify_party
from .classifiers.predict import classify_description as classify_description
from .classifiers.predict import find_descriptions as find_descriptions
from .classifiers.predict import find_names as find_names
from .errors import CadscoutError as CadscoutError
from .formats.json_schema import item_schema as item_schema
from .indexers.feeding import IndexPipeline as IndexPipeline
from .indexers.updating import update_index as update_index
from .pipelines.items import Product as Product
from .settling.site import settle as settle
from .training.decisions import train_from_decisions as train_from_decisions
from .training.evaluation import evaluate_description as evaluate_description
from .training.evaluation import evaluate_names as evaluate_names
from .training.evaluation import evaluate_naming as evaluate_naming
from .training.evaluation import evaluate_paper as evaluate_paper
from .training.facet_models import evaluate_category as evaluate_category
from .training.facet_models import evaluate_party as evaluate_party
from .training.facet_models import evaluate_topics as evaluate_topics
from .training.facet_models import train_category as train_category
from .training.facet_models import train_party as train_party
from .training.facet_models import train_topics as train_topics
from .training.rebuild import rebuild as rebuild
from .training.text_models import train_description as train_description
from .training.text_models import train_names as train_names
from .training.text_models import train_naming as train_naming

__version__: str
