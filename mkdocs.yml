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
nav:
  - Home: index.md
  - The game:
      - Rules: rules.md
      - Declarations: declarations.md
      - Contrée: contree.md
      - Environments: environments.md
      - One seat against bots: single-seat.md
      - OpenSpiel: openspiel.md
      - Pictures, replays and play: looking.md
  - Agents:
      - Agents: agents.md
      - Your own model: own-model.md
      - The solver: solver.md
      - Search bots: search.md
      - Asking about a position: advice.md
      - The pretrained policy: model-card.md
      - Outside bots: outside-bots.md
  - Training and measuring:
      - Training: training.md
      - Scaling: scaling.md
      - The arena: arena.md
      - From runs to a paper: paper.md
      - Results: results.md
      - Performance: performance.md
  - Reference:
      - File formats: formats.md
      - Architecture: architecture.md
      - API: api.md
