# What a Python wheel holds besides the package's source. pyproject.toml leads here.
install(TARGETS moondog_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
set_target_properties(moondog_shared PROPERTIES NO_SONAME ON) # a wheel cannot hold links
set_property(TARGET moondog_shared PROPERTY VERSION)
set_property(TARGET moondog_shared PROPERTY SOVERSION)
install(TARGETS moondog_shared DESTINATION moondog)
if(TARGET moondog_cuda)
  install(TARGETS moondog_cuda DESTINATION moondog)
endif()
