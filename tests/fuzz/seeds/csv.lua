return {
  require("datasets.annotations").table.text,
  'a;"b\r\n""c""";\r\n\r\n1,5;" x ";\t\r',
}
