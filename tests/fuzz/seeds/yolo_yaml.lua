return {
  "path: .\ntrain: images/train\nval: [val.txt]\ntest:\nnc: 2\nnames: ['cat', dog]\ndownload: |\n  text\n",
  "train: images/train\nnames:\n  0: &a person\n  2: *a\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\nkpt_names: {0: [l, r]}\n",
}
