"""Draw the README's figure: `python scripts/readme_figure.py`."""

from pathlib import Path

import bayesrank as br

FIGURE = Path(__file__).parents[1] / "docs" / "figures" / "weights.png"

if __name__ == "__main__":
    fit = br.fit(br.datasets.tsp(), model="two-stage", rng=1)
    br.plots.save(br.plots.weights(fit, columns=2, ax=br.plots.blank_axes()), FIGURE)
