#include "runtime/codec/optional/readers.h"

const md_picture_reader *const md_optional_picture_readers[] = {
    &md_bmp_reader,
#ifdef MD_HAS_GIF
    &md_gif_reader,
#endif
#ifdef MD_HAS_TIFF
    &md_tiff_reader,
#endif
#ifdef MD_HAS_WEBP
    &md_webp_reader,
#endif
    NULL,
};
