local function npy(type, fortran, shape, size, version)
  local header = ("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n"):format(type, fortran, shape)
  header = version == 2 and "\2\0" .. ("<s4"):pack(header) or "\1\0" .. ("<s2"):pack(header)
  return "\x93NUMPY" .. header .. ("\1\200"):rep(size)
end

return {
  npy("<f4", "False", "2, 3", 12), npy(">i2", "True", "2, 1, 3", 6, 2), npy("|b1", "False", "", 1),
  npy("<u4", "True", "0, 99999999999, 99999999999", 0), npy("<f2", "False", "4L,", 4),
}
