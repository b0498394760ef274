site_name: belote-env
site_description: Belote for reinforcement learning
use_directory_urls: false  # So that the built manual can be read from disk.
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from the network.
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, training]
          options:
            heading_level: 2
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
validation:
  omitted_files: warn
  anchors: warn
exclude_docs: "*.py"
nav:
  - Home: index.md
  - Learn the game:
      - Belote in one deal: first-deal.md
      - Glossary: glossary.md
  - Train an agent:
      - Training: training.md
      - Environments: environments.md
      - Your own method: own-method.md
      - One seat against bots: single-seat.md
      - JAX: jax.md
      - OpenSpiel: openspiel.md
      - GPUs and clusters: scaling.md
  - Measure it:
      - The arena: arena.md
      - Is my bot better?: is-it-better.md
      - Bots and specs: agents.md
      - Your own model: own-model.md
      - Language models: language-models.md
      - From runs to a paper: paper.md
      - A study with people: study.md
  - Understand it:
      - Pictures, replays and play: looking.md
      - The table in a browser: table.md
      - Asking about a position: advice.md
      - The solver: solver.md
  - Extend the library:
      - Writing a bot: writing-a-bot.md
      - Search: search.md
      - Outside bots: outside-bots.md
      - Architecture: architecture.md
  - Reference:
      - Rules: rules.md
      - Declarations: declarations.md
      - Contrée: contree.md
      - The pretrained policy: model-card.md
      - Results: results.md
      - Performance: performance.md
      - File formats: formats.md
      - API: api.md
      - Changelog: changelog.md
