#include "runtime/codec/exif.h"
#include "runtime/codec/optional/readers.h"

#include <webp/decode.h>
#include <webp/demux.h>

static md_status fail(md_context *context, VP8StatusCode code) {
  if (code == VP8_STATUS_NOT_ENOUGH_DATA || code == VP8_STATUS_SUSPENDED) return md_fail_truncated(context);
  if (code == VP8_STATUS_OUT_OF_MEMORY) return md_fail(context, MD_ERROR_MEMORY, "out of memory");
  return md_fail(context, MD_ERROR_FORMAT, "its data is damaged");
}

static md_status read_features(md_context *context, md_bytes file, WebPBitstreamFeatures *out) {
  VP8StatusCode code = WebPGetFeatures(file.data, file.size, out);
  if (code != VP8_STATUS_OK) return fail(context, code);
  return md_little32(file.data + 4) > file.size - 8 ? md_fail_truncated(context) : MD_OK;
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  WebPBitstreamFeatures features;
  MD_TRY(read_features(context, file, &features));
  out->stored = (md_size){features.height, features.width};
  out->channels = features.has_alpha ? 4 : 3;
  out->has_alpha = features.has_alpha;
  WebPDemuxer *chunks = WebPDemux(&(WebPData){file.data, file.size});
  WebPChunkIterator exif;
  if (chunks && WebPDemuxGetChunk(chunks, "EXIF", 1, &exif)) {
    out->orientation = md_exif_orientation((md_bytes){exif.chunk.bytes, exif.chunk.size});
    WebPDemuxReleaseChunkIterator(&exif);
  }
  WebPDemuxDelete(chunks);
  return MD_OK;
}

static md_status decode_at(md_context *context, WebPData data, int left, int top, md_picture *out) {
  WebPDecoderConfig config;
  if (!WebPInitDecoderConfig(&config))
    return md_fail(context, MD_ERROR_FORMAT, "libwebp is of another version");
  size_t offset = (size_t)top * out->row_size + (size_t)left * (size_t)out->channels;
  config.output.colorspace = out->channels == 4 ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = (WebPRGBABuffer){out->pixels + offset, (int)out->row_size,
                                          out->row_size * (size_t)out->size.height - offset};
  VP8StatusCode code = WebPDecode(data.bytes, data.size, &config);
  return code == VP8_STATUS_OK ? MD_OK : fail(context, code);
}

static md_status read_webp(md_context *context, md_bytes file, md_picture *out) {
  WebPBitstreamFeatures features;
  MD_TRY(read_features(context, file, &features));
  MD_TRY(md_picture_allocate(context, out, (md_size){features.height, features.width},
                             features.has_alpha ? 4 : 3, 8));
  WebPData data = {file.data, file.size};
  if (!features.has_animation) return decode_at(context, data, 0, 0, out);

  WebPDemuxer *frames = WebPDemux(&data);
  WebPIterator first;
  md_status status;
  if (frames && WebPDemuxGetFrame(frames, 1, &first)) {
    md_picture_fill(out, 0);
    status = decode_at(context, first.fragment, first.x_offset, first.y_offset, out);
    WebPDemuxReleaseIterator(&first);
  } else {
    status = fail(context, VP8_STATUS_BITSTREAM_ERROR);
  }
  WebPDemuxDelete(frames);
  return status;
}

const md_picture_reader md_webp_reader = {MD_IMAGE_WEBP, probe, read_webp};
