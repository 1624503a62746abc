local files = require "datasets.files"

return {
  '<?xml version="1.0" encoding="windows-1251"?>' .. files.voc {
    { "\xea", 1, 2, 9, 9, "<polygon><x1>1</x1><y1>2</y1><x2>9</x2><y2>2</y2><pt><x>9</x><y>9</y></pt></polygon>" },
    { "a", 1, 2, 9, 9, "<attributes><attribute><name>rotation</name><value>30</value></attribute></attributes>" },
  }:gsub("<object>.*</object>", "<objects>%0</objects>") .. "\0a\n",
  files.voc { { "cat", 1, 2, 30.5, 9, "<difficult>1</difficult><part><name>head</name></part>" } } .. "\0a\n",
  '<?xml version="1.0" encoding="ISO-8859-1"?>'
    .. files.voc { more = '<source by="a &amp; b"><![CDATA[<x>]]></source>', { "dog", 0, 0, 41, 20 } }
    .. "\0# label:color\nbackground:0,0,0::\ndog:1,2,3::\n7\tcat\n",
}
