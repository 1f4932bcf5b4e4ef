library_sources += files(
  'closure.c', 'conform.c', 'families.c', 'first_bisections.c', 'generation.c', 'inherit_nodes.c',
  'inherit_tags.c', 'local.c', 'nested.c', 'plan.c', 'tensor/balance.c', 'tensor/rebuild.c', 'uniform.c',
)
