"""Finding defences by a description of the attack."""

from typing import Any

import numpy as np

from backline.football.answer import Answer, Result
from backline.football.episode import SET_PIECES
from backline.library.searching import Searching, allowed_by, check_k, notes
from backline.retrieval.filters import Filters, OutcomeFilter
from backline.retrieval.text import PhraseIndex, settings_named, words_of
from backline.storage.episodes import episodes_at

_WEAK_SCORE = 0.1


class TextSearch(Searching):
    _phrases: tuple[str, PhraseIndex] | None = None  # with the generation that it describes

    def find_text(self, text: str, k: int = 5, **filters: Any) -> Answer:
        """Anchored episodes that fit a phrase such as 'cutback against a deep, narrow block'.

        It searches open play unless the phrase or `anchor` names a set piece. The first use
        downloads a small sentence-transformers model; the phrase stays on this machine.
        """
        from backline.encoders.text import embed, load
        from backline.retrieval.search import first_of_each

        check_k(k)
        words_of(text)
        wanted = Filters(**filters)
        self._refresh()
        load()  # before the transaction, which would hold up every writer during a download
        with self._snapshot() as (connection, index):
            catalogue = index.catalogue
            allowed = allowed_by(index, wanted, OutcomeFilter.NO_SHOT)
            if wanted.anchor not in SET_PIECES:
                allowed &= catalogue.among("setting", settings_named(text))
            anchored = np.flatnonzero(catalogue.columns["anchored"])
            if not allowed[anchored].any():
                return Answer(None, (), notes((), k, None), text=text)
            if self._phrases is None or self._phrases[0] != index.generation:
                episodes = episodes_at(connection, catalogue.rows(anchored))
                self._phrases = index.generation, PhraseIndex.of(episodes, embed)
            scores = self._phrases[1].scores(text, embed)
            order = np.argsort(-scores, kind="stable")
            order = order[allowed[anchored[order]]]
            best = order[first_of_each(catalogue.columns["attack"][anchored[order]])][:k]
            found = episodes_at(connection, catalogue.rows(anchored[best]))
        results = tuple(
            Result.of(episode, score=round(score, 4), distance_m=None)
            for episode, score in zip(found, scores[best].tolist(), strict=True)
        )
        weak = ("Little here fits these words. Describe the move, its side and the block.",)
        doubts = weak if results[0].score < _WEAK_SCORE else ()
        return Answer(None, results, notes(results, k, None) + doubts, text=text)
