"""The recipes of the shipped text models."""

import io
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from cadscout.classifiers.core import lexicon
from cadscout.classifiers.core.storage import Arrays, halved, pack
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.description import detector, window
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import Window
from cadscout.classifiers.names import tagger
from cadscout.classifiers.names.tagger import Tagger
from cadscout.classifiers.training import detectors, name_data, snippets
from cadscout.classifiers.training.boundaries import fit_boundaries
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.folds import folds_of
from cadscout.classifiers.training.lexicon import build_lexicon
from cadscout.classifiers.training.progress import Track
from cadscout.classifiers.training.taggers import PassageSource, fit_tagger
from cadscout.classifiers.training.teacher import DescriptionTeacher, NameTeacher
from cadscout.classifiers.training.window import fit_window, run_together
from cadscout.classifiers.training.written import HARD_SENTENCES, Fillers, written

Files = dict[str, bytes]
"""The content of model files, by name."""
SITE_FOLDS = 3
PRETRAINING_STEPS, TUNING_STEPS = 8000, 400
FILLINGS = 10
"""Each written sentence is used this often, with other names."""
MAYBE_NAMED = 0.15


@dataclass
class Workshop:
    """Trains the shipped models. What takes long is kept in `work` and not done twice.

    The page models learn from these models' scores on the train pages, which would be too good if
    these had seen the page. So there is also a detector and a tagger without each fold of sites.
    """

    corpus: Corpus
    work: Path
    track: Track

    def _kept(self, name: str, texts: Sequence[str], make: Callable[[], Arrays]) -> Arrays:
        checksum = zlib.crc32("".join(texts).encode(errors="replace"), lexicon.load_lexicon().edition)
        path = self.work / f"{name}-{checksum:08x}.npz"
        if not path.exists():
            np.savez(draft := path.with_suffix(".part.npz"), allow_pickle=False, **make())
            draft.replace(path)
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)

    @cached_property
    def site_folds(self) -> dict[str, int]:
        sites = [page["site"] for page in self.corpus.records("pages/train.jsonl")]
        return dict(zip(sites, folds_of(sites, count=SITE_FOLDS).tolist(), strict=True))

    def _outside(self, fold: int | None, site: str) -> bool:
        return fold is None or self.site_folds.get(site) != fold

    def lexicon_files(self) -> Files:
        built, files = build_lexicon(self.corpus), {}
        arrays: list[np.ndarray] = [built.keys, built.index, built.rows]
        for name, array in zip(lexicon.FILES, arrays, strict=True):
            np.save(file := io.BytesIO(), array)
            files[name] = file.getvalue()
        return files

    @cached_property
    def snippets(self) -> list[LabelledSnippet]:
        return snippets.training_snippets(self.corpus)

    @cached_property
    def taught_snippets(self) -> list[LabelledSnippet]:
        unlabelled = snippets.unlabelled_snippets(self.corpus, self.snippets)
        texts = [snippet.text for snippet in self.snippets + unlabelled]

        def teach() -> Arrays:
            teacher = DescriptionTeacher()
            teacher.fit(self.snippets, self.track)
            return {"labels": teacher.label(texts, self.track)}

        taught = self._kept("taught-snippets", texts, teach)["labels"].tolist()
        guessed = [
            replace(own, is_description=odds > 0.5)
            for own, odds in zip(unlabelled, taught[len(self.snippets) :], strict=True)
        ]
        # With the teacher's help, weak labels deserve more weight than they do alone.
        both = zip(self.snippets + guessed, taught, strict=True)
        softened = [replace(own, weight=own.weight**0.5, taught=odds) for own, odds in both]
        return snippets.for_student(self.corpus, softened)

    def _detector_arrays(self, kind: str, fold: int | None) -> Arrays:
        source = self.taught_snippets if kind == detector.DEFAULT else self.snippets
        own = [snippet for snippet in source if self._outside(fold, snippet.site)]
        lesson = detectors.TrainingSet(own, track=self.track)
        return self._kept(kind, lesson.texts, lambda: detectors.FITTERS[kind](lesson))

    def detectors(self, kind: str) -> dict[int | None, Detector]:
        """A detector for each fold of sites, trained without it, and under None one trained on all sites.

        All are calibrated on the scores that the folds' detectors give to the sites they have not seen.
        """
        arrays = {fold: self._detector_arrays(kind, fold) for fold in (*range(SITE_FOLDS), None)}
        judged = snippets.labelled_snippets(self.corpus)
        scores: Floats = np.zeros(len(judged), np.float32)
        for fold in range(SITE_FOLDS):
            held = np.flatnonzero([not self._outside(fold, snippet.site) for snippet in judged])
            scores[held] = detectors.scores_of(kind, arrays[fold], [judged[at] for at in held])
        calibration = detectors.calibration(scores, detectors.TrainingSet(judged).labels)
        return {fold: Detector(kind, own | calibration) for fold, own in arrays.items()}

    def description_files(self, kinds: Sequence[str] = tuple(detector.SHIPPED)) -> Files:
        return {detector.SHIPPED[kind]: self.detectors(kind)[None].to_bytes() for kind in kinds}

    def boundary_files(self) -> Files:
        arrays = halved(fit_boundaries(self.snippets, 0, self.track))
        return {window.BOUNDARIES_FILE: pack("boundaries", arrays)}

    def window_files(self) -> Files:
        by_fold, passages = self.detectors(detector.DEFAULT), defaultdict(list)
        for passage in run_together(self.corpus):
            passages[by_fold[self.site_folds[passage.site]]].append(passage)
        return {window.TREES_FILE: pack("window", fit_window(passages))}

    @cached_property
    def _named(self) -> list[LabelledPassage]:
        return name_data.labelled_passages(self.corpus, "names") + name_data.added_passages(self.corpus)

    def _written(self, fillers: Fillers) -> list[LabelledPassage]:
        return [
            own for is_description, own in written(fillers) if is_description or fillers.random.random() < 0.3
        ]

    def _taught_passages(self) -> list[LabelledPassage]:
        unlabelled = list(name_data.unlabelled_passages(self.corpus))

        def teach() -> Arrays:
            teacher = NameTeacher()
            teacher.fit(self._named + self._written(Fillers(self.corpus, Random(0))), self.track)
            return {"labels": teacher.label(unlabelled, self.track)}

        taught = self._kept("taught-names", [own.text for own in unlabelled], teach)["labels"]
        return name_data.taught_passages(unlabelled, taught)

    def taggers(self) -> dict[int | None, Tagger]:
        """A tagger for each fold of sites, trained without it, and under None one trained on all sites.

        All start from one network that has seen no site.
        """
        fillers, taught = Fillers(self.corpus, Random(0)), self._taught_passages()
        likely = [own.taught is not None and own.taught.max() > MAYBE_NAMED for own in taught]
        labelled = self._named + name_data.added_passages(self.corpus, "hard-names.jsonl")
        sources = [
            PassageSource([own for own, named in zip(taught, likely, strict=True) if named], 24),
            PassageSource([own for own, named in zip(taught, likely, strict=True) if not named], 12),
            PassageSource([own for own in labelled if not own.site], 11),
            PassageSource([own for _ in range(FILLINGS) for own in self._written(fillers)], 2),
            PassageSource([own for _ in range(FILLINGS) for _, own in written(fillers, HARD_SENTENCES)], 3),
            PassageSource(titles := name_data.title_passages(self.corpus, fillers), 3),
            PassageSource(name_data.nameless_passages(self.corpus), 4),
        ]

        def trained(name: str, own: list[PassageSource], steps: int, start: Arrays | None) -> Arrays:
            texts = [passage.text for source in own for passage in source.passages]
            fresh = Fillers(self.corpus, Random(1))
            return self._kept(name, texts, lambda: fit_tagger(own, steps, 0, self.track, start, fresh).arrays)

        start, found = trained("tagger-start", sources, PRETRAINING_STEPS, None), {}
        sources.append(
            PassageSource(name_data.headings([own for own in titles if " " in own.text], fillers), 14)
        )
        for fold in (*range(SITE_FOLDS), None):
            of_sites = PassageSource(
                [own for own in labelled if own.site and self._outside(fold, own.site)], 12
            )
            found[fold] = Tagger("network", trained("tagger", [*sources, of_sites], TUNING_STEPS, start))
        return found

    def name_files(self) -> Files:
        return {tagger.SHIPPED["default"]: self.taggers()[None].to_bytes()}

    def held_out(self) -> Callable[[str], tuple[Detector, Window, Tagger]]:
        """A function from a site to models that have not learned from it."""
        by_fold, taggers, boundaries = (
            self.detectors(detector.DEFAULT),
            self.taggers(),
            window.load_boundaries(),
        )
        models = {fold: (own, Window(own, boundaries), taggers[fold]) for fold, own in by_fold.items()}
        return lambda site: models[self.site_folds.get(site)]
