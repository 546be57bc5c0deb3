def is_source(p): return p.rpartition(".")[2].lower() in "py pyi java cs js jsx mjs cjs ts tsx mts cts go rs c h cc cpp cxx hpp hh hxx rb php kt".split()
