"""Lines up the words of files with those of products' names, and measures each pair."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.cad.name_words import is_filler, listed, singular
from cadscout.pipelines.linking.abbreviations import Expander, stands_for
from cadscout.pipelines.linking.records import Names
from cadscout.pipelines.linking.shortlist import Indices, shortlist
from cadscout.pipelines.linking.translation import is_finish, is_type
from cadscout.pipelines.linking.vocabulary import Ints, NameVocabulary, Rows
from cadscout.pipelines.wordlists import load_words

Column = NDArray[Any]

PAIRS_AT_ONCE = 4096
UNKNOWN_WEIGHT = 0.5
"""Of a file's word that no product has, beside 1 for a word that just one product has."""
FILLER_WEIGHT = 0.05
GENERIC_WEIGHT = 0.6
DIMENSION_WEIGHT = 0.4
HABIT = 0.4
MANY_FILES = 12
"""With fewer, it says little that no file has a word."""
INITIALS = (2, 3, 4)
LONGEST_WORD = 100


class PairFeatures:
    """A product has a row for each name and article number. Files with the same words share a row."""

    def __init__(self, products: Sequence[Names], paths: Sequence[str], generic: Set[str]) -> None:
        """`generic` words, such as "lamp", name a kind of product however few products have them."""
        numbers = self._read(products, paths)
        self.generic = np.fromiter(map(generic.__contains__, self.words), bool, len(self.words))
        self.expansions = self._expand(numbers)
        self._weigh(len(products))
        self._initials = [self._initials_of(count, numbers) for count in INITIALS]
        # Words that files give by their initials are words that files use.
        for count, initials in zip(INITIALS, self._initials, strict=True):
            row, at = np.nonzero((initials > 0) & self.in_files[initials] & ~self.known[initials])
            for shift in range(count):
                self.in_files[self.names.words[row, at + shift]] = True
        none = np.zeros(0, np.intp)
        self.file, self.name = (
            shortlist(self.names.words, self.expansions[self.files.words], self.weights)
            if self.texts
            else (none, none)
        )

    def _read(self, products: Sequence[Names], paths: Sequence[str]) -> dict[str, int]:
        """Fill in the rows. Gives each word's number."""
        aliases = [
            (number, text, is_sku)
            for number, product in enumerate(products)
            for is_sku, texts in ((False, product.names), (True, product.skus))
            for text in texts
        ]
        vocabulary = NameVocabulary([text for _, text, _ in aliases], paths)
        names: dict[tuple[int, bytes], tuple[str, bool]] = {}
        for number, text, is_sku in aliases:
            if codes := vocabulary.name(text):
                names.setdefault((number, codes), (text, is_sku))
        files: dict[bytes, int] = {}
        rows = (files.setdefault(vocabulary.path(path), len(files)) for path in paths)
        self.row_of_path = np.fromiter(rows, np.intp, len(paths))
        self.words = vocabulary.words
        self.names, self.files = Rows.of([codes for _, codes in names]), Rows.of(files)
        self.products = np.array([number for number, _ in names], np.intp)
        self.texts = [text for text, _ in names.values()]
        self.is_sku = np.array([is_sku for _, is_sku in names.values()], bool)
        return vocabulary.numbers

    def _expand(self, numbers: dict[str, int]) -> Ints:
        """For each word, itself or, if no name has it, the word of a name that it stands for."""
        expansions = np.arange(len(self.words), dtype=np.int32)
        known = set(np.unique(self.names.words).tolist()) | {0}
        expander = Expander(self.words[number] for number in known if number)
        for number, word in enumerate(self.words):
            if number not in known and not is_filler(word) and (full := expander.expand(word)):
                expansions[number] = numbers[full]
        return expansions

    def _weigh(self, product_count: int) -> None:
        size = len(self.words)
        self._series_words = _WordSets(self.names.words[:, 0], self.names.words, size)
        self._product_words = _WordSets(self.products, self.names.words, size)
        in_products = self._product_words.holders()
        in_files = _WordSets(np.arange(len(self.files.words)), self.files.words, size).holders()
        filler = np.fromiter(map(is_filler, self.words), bool, size)
        rarity = np.log1p((product_count + 1) / np.maximum(in_products, 1)) / np.log(product_count + 2)
        self.known, self.in_files = in_products > 0, in_files > 0
        self.file_counts = in_files.astype(np.int32)
        self.in_files[self.expansions[self.in_files]] = True
        self.weights = np.where(self.known, rarity, UNKNOWN_WEIGHT).astype(np.float32)
        self.weights[filler & ~self.known] = FILLER_WEIGHT
        self.weights[self.generic] *= GENERIC_WEIGHT
        self.is_dimension = self._in_dimensions(size)
        self.weights[self.is_dimension] *= DIMENSION_WEIGHT
        self.weights[0] = 0
        # A word in most file names but few products' is the files' own habit: the "A" of "A1024".
        self.habitual = (in_files > 3) & (
            in_files / len(self.files.words) > HABIT + in_products / product_count
        )
        # A word that most files have, such as the maker's initials, tells nothing when left over.
        self.telling = ~filler & (in_files < HABIT * len(self.files.words) + 3) & (self.weights > 0)
        # Nor does a view or a finish, unless the names have it.
        views = {singular(word) for word in load_words(__package__, "views.txt")}
        self.telling &= self.known | [not (word in views or is_finish(word)) for word in self.words]
        self.is_series = np.fromiter(map(listed("series").__contains__, self.words), bool, size)
        self.is_type = np.fromiter(map(is_type, self.words), bool, size)
        self.is_kind = self.is_type | np.fromiter(map(listed("kinds").__contains__, self.words), bool, size)
        self.is_number = np.fromiter(map(str.isdigit, self.words), bool, size)
        self.lengths = np.fromiter(map(len, self.words), int, size).clip(max=LONGEST_WORD).astype(np.int16)
        self.letters = np.array(
            [ord(word[0]) if word.isalpha() and len(word) > 1 else 0 for word in self.words], np.int32
        )

    def _in_dimensions(self, size: int) -> Column:
        """The words of "90x190", which are three but tell as much as one."""
        found = np.zeros(size, bool)
        if "x" in self.words:
            by = self.words.index("x")
            for rows in (self.names, self.files):
                row, at = np.nonzero((rows.words[:, 1:-1] == by) & rows.glued[:, 1:-1] & rows.glued[:, 2:])
                for shift in range(3):
                    found[rows.words[row, at + shift]] = True
        return found

    def _initials_of(self, count: int, numbers: dict[str, int]) -> Ints:
        """The word, if any, that the initials of `count` words from each place spell: "LH", "Left Hand"."""
        found = np.full(self.names.words.shape, -1, np.int32)
        firsts = [
            word[0] if letter else "-" for word, letter in zip(self.words, self.letters.tolist(), strict=True)
        ]
        for row, words in enumerate(self.names.words.tolist()):
            initials = "".join([firsts[word] for word in words if word])
            for at in range(len(initials) - count + 1):
                if number := numbers.get(initials[at : at + count]):
                    found[row, at] = number
        return found

    def measure(self, columns: Mapping[str, Column]) -> None:
        """Fill in a column for each measure, with a row for each pair."""
        file_widths, name_widths = ((rows.words > 0).sum(axis=1) for rows in (self.files, self.names))
        # Pairs of like widths are measured together, which spares padding.
        order = np.lexsort((name_widths[self.name], file_widths[self.file] // 3))
        for start in range(0, len(order), PAIRS_AT_ONCE):
            pairs = order[start : start + PAIRS_AT_ONCE]
            for measure, values in self._measure(self.file[pairs], self.name[pairs]).items():
                columns[measure][pairs] = values

    def _align(self, file: Ints, name: Ints, rows: Indices) -> tuple[Column, Column]:
        """(file word, name word, pair): equal; and equal, abbreviated or misspelt."""
        equal = (file[:, None] == name) & (name > 0)
        file_left, name_left = np.where(equal.any(axis=1), 0, file), np.where(equal.any(axis=0), 0, name)
        alike = equal.copy()
        letters = self.letters[file_left]
        at = np.nonzero(np.where(letters > 0, letters, -1)[:, None] == self.letters[name_left])
        couples = zip(file[at[0], at[2]].tolist(), name[at[1], at[2]].tolist(), strict=True)
        alike[at] = [stands_for(self.words[first], self.words[second]) for first, second in couples]
        alike |= (self.expansions[file_left][:, None] == name_left) & (name_left > 0)
        # A model's own name is never short for a longer word: Terra is not Terrace.
        alike[:, 0] &= equal[:, 0] | (self.lengths[file] <= self.lengths[name[0]] + 1)
        for count, initials in zip(INITIALS, self._initials, strict=True):
            spelt = file_left[:, None] == initials[rows, : len(name)].T
            for shift in range(min(count, len(name))):
                alike[:, shift:] |= spelt[:, : len(name) - shift]
        return equal, alike

    def _measure(self, file_rows: Indices, name_rows: Indices) -> dict[str, Column]:
        files, names = self.files.take(file_rows), self.names.take(name_rows)
        # Pairs run along the last axis, where NumPy is quickest.
        file, name = np.ascontiguousarray(files.words.T), np.ascontiguousarray(names.words.T)
        in_stem = ~files.in_folder.T
        equal, alike = self._align(file, name, name_rows)
        # The 3 of "S3" is not found in "S31-WROOM-3".
        in_order: Column = np.logical_or.reduce(equal[:-1, :-1] & equal[1:, 1:], axis=0)
        is_stray = names.glued.T[1:] & self.is_number[name[1:]] & ~in_order
        is_stray &= np.logical_or.reduce(equal[:-1, :-1] & files.glued.T[1:, None], axis=0)
        equal[:, 1:] &= ~is_stray
        alike[:, 1:] &= ~is_stray
        found, used = np.logical_or.reduce(alike, axis=0), np.logical_or.reduce(alike, axis=1)
        missing, telling = ~found & (name > 0), self.telling[file]
        # The size in "window85x123" is no other model, unless the name has a number that the file lacks.
        is_size = self.is_dimension[file] & ~(missing & self.is_number[name]).any(axis=0)
        # Nor is the product's name beside its article number.
        extra = (
            ~used & telling & in_stem & ~is_size & ~self._product_words.hold(self.products[name_rows], file)
        )
        weight, file_weight = self.weights[name], self.weights[file]
        total, shared, count = weight.sum(axis=0), (weight * found).sum(axis=0), (name > 0).sum(axis=0)
        left_over = (file_weight * extra).sum(axis=0)
        usable = (weight * (found | self.in_files[name])).sum(axis=0)
        number, file_number = self.is_number[name], self.is_number[file]
        missing_numbers, extra_numbers = (missing & number).sum(axis=0), (extra & file_number).sum(axis=0)
        extra_known = extra & self.known[file] & ~file_number
        after_match = np.logical_or.accumulate(used & in_stem, axis=0)
        pair = np.arange(len(file_rows))
        of_kin = self._series_words.hold(name[0], file)
        file_glued, name_glued = files.glued.T[1:], names.glued.T[1:]
        cut = file_glued & (used[1:] != used[:-1])
        solid = equal.any(axis=1) & ~self.habitual[file] & (self.weights[file] > FILLER_WEIGHT)
        solid[1:] &= ~cut
        solid[:-1] &= ~cut
        proper, file_proper = (
            ~self.generic[name] & (self.lengths[name] > 2) & ~number,
            ~self.generic[file] & (self.lengths[file] > 2) & ~file_number,
        )
        return {
            "files": np.full(len(pair), min(len(self.files.words), MANY_FILES)),
            "proper_shared": (weight * (found & proper)).sum(axis=0),
            "proper_missing": (weight * (missing & proper)).max(axis=0),
            "first_missing": weight[0] * (missing[0] & proper[0]),
            "proper_clash": np.minimum((missing & proper).sum(axis=0), (extra & file_proper).sum(axis=0)),
            "bare_series": (self.is_series[file] & in_stem).any(axis=0) & ~extra.any(axis=0) & found[0],
            "is_sku": self.is_sku[name_rows],
            "name_words": count,
            "shared": shared,
            "shared_letters": (self.lengths[name] * found).sum(axis=0),
            "rarest_shared": (weight * found).max(axis=0),
            "longest_number": (self.lengths[name] * (found & number)).max(axis=0),
            "coverage": shared / total,
            "exact_coverage": (weight * equal.any(axis=0)).sum(axis=0) / total,
            "stem_coverage": (weight * (alike & in_stem[:, None]).any(axis=0)).sum(axis=0) / total,
            "usable_coverage": shared / np.maximum(usable, 1e-6),
            "file_coverage": shared / (shared + left_over + 1e-6),
            "likeness": 2 * shared / (total + shared + left_over),
            "usable_likeness": 2 * shared / (usable + shared + left_over + 1e-6),
            "leading_share": np.logical_and.accumulate(found, axis=0).sum(axis=0) / count,
            "first_usable_missing": (missing & self.in_files[name])[0],
            "in_order": (in_order.sum(axis=0) + 1) / np.maximum(found.sum(axis=0), 1),
            "last_found": found[count - 1, pair],
            "rarest_missing": (weight * missing).max(axis=0),
            "missing_beside_types": (missing & ~self.is_type[name]).sum(axis=0),
            "missing_numbers": missing_numbers,
            "missing_usable": (missing & self.in_files[name]).sum(axis=0),
            "extra_words": extra.sum(axis=0),
            "usual_leftovers": np.where(extra, np.minimum(self.file_counts[file], 8), 9).min(axis=0),
            "extra_known": (file_weight * extra_known).sum(axis=0),
            "extra_numbers": extra_numbers,
            "extra_kinds": (extra & self.is_kind[file]).sum(axis=0) * ~self.is_kind[name].any(axis=0),
            "extra_before": (file_weight * (extra & ~after_match)).sum(axis=0),
            "extra_in_folders": (file_weight * (~used & telling & ~in_stem & self.known[file])).sum(axis=0),
            "number_clash": np.minimum(missing_numbers, extra_numbers),
            "word_clash": np.minimum((missing & ~number).sum(axis=0), (extra & ~file_number).sum(axis=0)),
            "cut_in_file": cut.sum(axis=0),
            "cut_in_name": (name_glued & (found[1:] != found[:-1])).sum(axis=0),
            "whole_codes": (name_glued & in_order).sum(axis=0),
            "extra_between": (extra & after_match & np.logical_or.accumulate(used[::-1], axis=0)[::-1]).sum(
                axis=0
            ),
            "leading_code": name_glued[0] & in_order[0],
            "solid_letters": (self.lengths[file] * solid).sum(axis=0),
            "extra_of_kin": (extra & of_kin).sum(axis=0),
            "kin_clash": np.minimum((extra & of_kin).sum(axis=0), missing.sum(axis=0)),
        }


class _WordSets:
    """Which of `size` words each owner has. A row of `words` belongs to the owner at its place."""

    def __init__(self, owners: Column, words: Ints, size: int) -> None:
        self._size = size
        keys = np.sort((owners[:, None].astype(np.int64) * size + words)[words > 0])
        self._keys = keys[np.diff(keys, prepend=-1) > 0]

    def holders(self) -> Column:
        """For each word, how many owners have it."""
        return np.bincount(self._keys % self._size, minlength=self._size)

    def hold(self, owners: Column, words: Ints) -> Column:
        keys = owners.astype(np.int64) * self._size + words
        found: Column = self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys
        return found
