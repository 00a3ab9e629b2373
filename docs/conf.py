"""Build with `sphinx-build -W docs docs/_build`. It draws the gallery, but runs no notebook."""

import sys
from pathlib import Path

from bayesrank import __version__

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

project = "bayesrank"
author = copyright = "The bayesrank developers"
release = __version__
language = "en_GB"

extensions = [
    "matplotlib.sphinxext.plot_directive",
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "api_signatures",
    "command_reference",
    "mathml",
    "notebook_copies",
]
exclude_patterns = ["_build", "**/.ipynb_checkpoints"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
nb_execution_mode = "off"
highlight_language = "text"
smartquotes_action = "D"  # quoted option values must stay valid Python

plot_formats = ["svg"]
plot_include_source = True
plot_html_show_formats = plot_html_show_source_link = False

default_role = "literal"
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # allows several names on a line
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "pydata_sphinx_theme"
html_math_renderer = "mathml"
html_title = "bayesrank"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_sourcelink = False
html_sidebars = {"**": ["contents.html"]}
templates_path = ["_templates"]
html_theme_options = {
    "navbar_center": [],
    "show_toc_level": 2,
    "footer_start": ["copyright"],
    "footer_end": [],
}
