std = "lua54"
max_line_length = 120
exclude_files = { "build/", "build-*/", ".tools/" }
files["tests/spec"] = { std = "+busted" }
files["examples/detect.lua"] = { read_globals = { "host" } }
-- Generated declarations: they have no bodies, and an annotation cannot span lines.
files["lua/annotations"] = { unused_args = false, max_line_length = false, ignore = { "241/t" } }
