title: nextplace
author: The nextplace developers
copyright: "2027"
only_build_toc_files: true

# papermill has already run the chapters, in order.
execute:
  execute_notebooks: "off"

bibtex_bibfiles:
  - book/references.bib

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: true
  home_page_in_navbar: true

launch_buttons:
  binderhub_url: ""
  colab_url: ""

sphinx:
  config:
    # The whole list, since Jupyter Book's own has sphinx_thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: code
    html_copy_source: false
    html_static_path: [book/_static]
    html_css_files: [nextplace.css]
    # Before MathJax, which it prepares the equations for.
    html_js_files: [[nextplace.js, { defer: defer, priority: 400 }]]
    html_theme_options:
      use_download_button: false
      use_fullscreen_button: false
      navigation_with_keys: false
      navbar_persistent: []
    myst_heading_anchors: 3
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
