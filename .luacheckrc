std = "lua54"
max_line_length = 120
exclude_files = { "build/", "build-*/", ".tools/" }
files["tests/spec"] = { std = "+busted" }
files["examples/detect.lua"] = { read_globals = { "host" } }
