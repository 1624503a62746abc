local files = require "datasets.files"

return {
  files.voc { { "cat", 1, 2, 30.5, 9, "<difficult>1</difficult><part><name>head</name></part>" } } .. "\0a\n",
  '<?xml version="1.0" encoding="ISO-8859-1"?>'
    .. files.voc { more = '<source by="a &amp; b"><![CDATA[<x>]]></source>', { "dog", 0, 0, 41, 20 } }
    .. "\0# label:color\nbackground:0,0,0::\ndog:1,2,3::\n7\tcat\n",
}
