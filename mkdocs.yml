site_name: CogSent
# The pages link to the packages' READMEs and the benchmarks' results, so the site spans the tree.
docs_dir: .
site_dir: site
use_directory_urls: false  # so that it also opens from the disk
exclude_docs: |
  *
  !/README.md
  !/CONTRIBUTING.md
  !/docs/**
  !/benchmarks/README.md
  !/benchmarks/results/**
  !/packages/*/README.md
  !/packages/*/training/README.md
  !/packages/*/CHANGELOG.md
  !/packages/*/CITATION.cff
  !/packages/*/examples/*.py
  !/packages/affect-cues/src/affect_cues/text/groups.py
  !/packages/cogsent-models/src/cogsent_models/reasoning/hourglass.lp
not_in_nav: |
  /benchmarks/results/
  /packages/*/training/README.md
  /packages/*/CHANGELOG.md
validation:
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - same-dir
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [packages/*/src]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
            merge_init_into_class: true
            docstring_options: { warnings: false }

nav:
  - README.md
  - Using it:
      - docs/predicting.md
      - docs/emotions.md
      - docs/clips.md
      - docs/explaining.md
      - docs/report.md
      - docs/serving.md
      - docs/labels.md
      - docs/training.md
      - docs/exports.md
      - docs/tables.md
      - docs/downloads.md
      - docs/limits.md
      - docs/speed.md
      - docs/without-torch.md
      - docs/scaling.md
      - docs/model-card.md
      - docs/emotion-model-card.md
      - docs/licences.md
  - Cues:
      - docs/cues.md
      - docs/cue-reference.md
      - docs/text-cues.md
      - docs/picture-cues.md
      - docs/clip-cues.md
  - Research:
      - docs/how-it-works.md
      - docs/cerebral.md
      - docs/layers.md
      - docs/models.md
      - docs/streams.md
      - docs/benchmarking.md
      - benchmarks/results/mvsa_single.md
      - benchmarks/README.md
  - Reference:
      - docs/api.md
      - packages/affect-cues/README.md
      - packages/cogsent-layers/README.md
      - packages/cogsent-models/README.md
      - packages/cogsent-bench/README.md
      - CONTRIBUTING.md
