"""What the win check found, in words, and what would mend it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesrank._core.formatting import format_percent, plural
from bayesrank._core.notes import Note
from bayesrank.models.terms import CovariatesTerm, Intercept
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.checks.counts import ALPHA
from bayesrank.posterior.checks.heterogeneity import keyword, telling_descriptors
from bayesrank.posterior.checks.shrinkage import Pull, prior_pull
from bayesrank.posterior.checks.wins import Wins, check_wins
from bayesrank.posterior.state import FitState

# Another prior mends a misfit if it leaves none, and no more than this share of the worst gap.
_GAP_LEFT = 0.6


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The win check of the covered instances."""

    state: FitState
    alpha: float = ALPHA

    @cached_property
    def wins(self) -> list[Wins]:
        """On the whole, and then in parts. There are none if nothing was compared."""
        return check_wins(self.state)

    @cached_property
    def pull(self) -> Pull | None:
        """What another prior would do."""
        return prior_pull(self.state)

    @cached_property
    def worst(self) -> tuple[int, int, int] | None:
        """The most surprising misfit: its position in `wins`, its part and its algorithm."""
        blames = [wins.misfit(self.alpha) * wins.counts.deviance for wins in self.wins]
        if not any(blame.any() for blame in blames):
            return None
        way = max(range(len(blames)), key=lambda way: blames[way].max())
        part, algorithm = divmod(int(blames[way].argmax()), blames[way].shape[1])
        return way, part, algorithm

    @property
    def finding(self) -> Note:
        """One sentence, or none."""
        if self.worst is None:
            return Note("")
        way, part, algorithm = self.worst
        counts, name = self.wins[way].counts, self.state.model.algorithms[algorithm]
        observed, expected = (
            counts.share(x)[part, algorithm] for x in (counts.observed, counts.mean)
        )
        where = f" with {self.wins[way].parts[part]}" * bool(way)
        text = (
            f"The model misses the wins: '{name}' comes first on {format_percent(observed)} of "
            f"its {plural(self.state.rankings.unit)}{where}, where the model expects "
            f"{format_percent(float(np.clip(expected, 1e-9, 1 - 1e-9)))}."
        )
        return Note(text, kinds.WINS, name)

    @cached_property
    def caused_by_prior(self) -> bool:
        """Whether the misfit goes away under the prior of `pull`."""
        if self.worst is None or self.pull is None:
            return False
        mended, (way, *cell) = check_wins(self.state, self.pull.shift), self.worst
        before, after = (abs(each[way].counts.gap[*cell]) for each in (self.wins, mended))
        return after < _GAP_LEFT * before and not any(w.misfit(self.alpha).any() for w in mended)

    @property
    def first_remedy(self) -> str:
        """The one that the warning names."""
        if self.pull and self.caused_by_prior:
            return f"The cause is the prior, so fit with {self.pull.option}."
        state = self.state
        two_stage = '`model="two-stage"`' if state.model.has_prior else "`first_log_weights=`"
        options = [two_stage] * (len(state.model.family.stages) == 1 and self._deep)
        purpose = "which gives the first place weights of its own"
        # The first place of two stages follows a straight trend too.
        if self.worst and self.worst[0] and (term := state.model.find(CovariatesTerm)):
            by = (*state.evidence.settings.by, *(each.descriptor for each in term.covariates))
            if len(state.mixture.groups) <= len(self.wins[-1].parts):
                options.append(keyword("by", tuple(dict.fromkeys(by))))
                purpose = "so that the wins need not follow the trend"
        if options:
            named = " and ".join(options)
            return f"For probabilities that agree with the wins, fit with {named}, {purpose}."
        return "Quote the observed win_share and its interval beside prob_best."

    @property
    def remedies(self) -> tuple[str, ...]:
        """All that apply, the most fitting first."""
        if self.worst is None:
            return ()
        found, counts = [self.first_remedy], self.wins[self.worst[0]].counts
        if self.caused_by_prior:
            return tuple(found)
        # Where one wins too rarely, it is another's wins that need explaining.
        algorithm = int((counts.deviance * (counts.gap > 0)).sum(axis=0).argmax())
        if option := telling_descriptors(self.state, algorithm):
            name = self.state.model.algorithms[algorithm]
            found.append(f"How often '{name}' wins depends on the kind of instance: see {option}.")
        if len(self.state.model.family.stages) == 1 and self._deep:
            prior = ' and `prior="learned"`' if self.state.model.find(Intercept) else ""
            found.append(f"To count the wins alone, fit with `depth=1`{prior}.")
        elif self.state.focus and not self.state.model.copies:
            found.append("The other instances may outweigh these, so fit these by themselves.")
        return tuple(found)

    @property
    def _deep(self) -> bool:
        """Whether places below the first count."""
        rankings = self.state.rankings
        return bool((np.minimum(rankings.n_placed, rankings.n_entrants - 1) > 1).any())
