"""Compares the model that tells companies from persons with rules, n-grams and fastText."""

from collections.abc import Mapping, Sequence

from cadscout.classifiers.evaluation.scores import Predictions
from cadscout.classifiers.party.model import COMPANY, PERSON, PartyModel, load_party
from cadscout.classifiers.party.names import Rules, without_legal_form
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.party import examples as sources
from cadscout.classifiers.training.party.examples import LabelledParty
from cadscout.classifiers.training.party.fitting import Judge, fit_fasttext, fit_ngrams, train_party
from cadscout.errors import InputError

OURS = "spelling and vectors"


def _label(is_company: bool) -> str:
    return COMPANY if is_company else PERSON


def _outcomes(
    judges: Mapping[str, Judge], test: Sequence[LabelledParty], real: Sequence[LabelledParty] = ()
) -> list[Predictions]:
    bare = [LabelledParty(without_legal_form(one.name), True) if one.is_company else one for one in test]
    tasks = {"held-out names": test, "legal forms stripped": bare, "real designers and makers": real}
    return [
        Predictions(
            task,
            name,
            [_label(example.is_company) for example in examples],
            [_label(probability >= 0.5) for probability in judge([example.name for example in examples])],
        )
        for task, examples in tasks.items()
        if examples
        for name, judge in judges.items()
    ]


def _judges(train: Sequence[LabelledParty], ours: PartyModel) -> dict[str, Judge]:
    rivals = {"rules": Rules().probabilities, "n-grams": fit_ngrams(train), "fasttext": fit_fasttext(train)}
    return rivals | {OURS: ours.probabilities}


def on_own_names(examples: Sequence[LabelledParty], rivals: bool = True) -> list[Predictions]:
    """Train on four fifths of a user's names, and measure on the rest."""
    train, test = sources.split(examples)
    if not test:
        raise InputError("too few different names to hold some out")
    model = train_party(train)
    return _outcomes(_judges(train, model) if rivals else {OURS: model.probabilities}, test)


def on_lists(corpus: Corpus) -> list[Predictions]:
    train, test = sources.listed(corpus)
    return _outcomes(_judges(train, load_party()), test, sources.real(corpus))
