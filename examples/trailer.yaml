# A 90-second teaser in three acts. Move a timecode and render again: every cue keeps its sound.
name: Deep Water teaser
timeline:
  fps: 23.976
  start_timecode: 01:00:00:00
  end_timecode: 01:01:30:00
defaults:
  whoosh_s: 0
  gain_db: -4
markers: [edl, resolve_markers, wav_cues]

cues:
  # Act 1: the rig goes quiet
  - {id: A1, name: Studio logo, at_timecode: 01:00:02:00, style: sub-minimal.pure-low-drop, length_s: 4, gain_db: -8}
  - {id: A2, name: Hatch shuts, at_timecode: 01:00:08:14, direction: A heavy steel hatch slams, gain_db: -7}
  - {id: A3, name: Lights out, at_timecode: 01:00:13:06, style: sub-minimal.dry-punch, gain_db: -9}
  - {id: A4, name: "Card: This summer", at_timecode: 01:00:18:00, style: cinematic.drum-swell, whoosh_s: 0.9}
  - {id: A5, name: Knock from outside, at_timecode: 01:00:24:11, style: horror.rust-dread, length_s: 5, gain_db: -10}
  - {id: A6, name: Second knock, at_timecode: 01:00:27:19, same_as: A5, gain_db: -6}

  # Act 2: the breach
  - {id: B1, name: "Card: Seven miles down", at_timecode: 01:00:33:00, same_as: A4, gain_db: -3}
  - {id: B2, name: Porthole cracks, at_timecode: 01:00:38:09, style: metal-debris.glass-splinter, gain_db: -6}
  - {id: B3, name: Crate hits deck, at_timecode: 01:00:41:17, direction: A wooden crate dropped on the deck, length_s: 1.5}
  - {id: B4, name: Generator blows, at_timecode: 01:00:45:02, style: sci-fi.plasma-rupture, whoosh_s: 0.4}
  - {id: B5, name: Trench wall gives, at_timecode: 01:00:49:20, style: organic.stone-fracture, whoosh_s: 0.6}
  - {id: B6, name: The pull, at_timecode: 01:00:54:12, style: sci-fi.gravity-well, whoosh_s: 1.2, length_s: 5}

  # Act 3: the montage tightens, stops dead, and the title lands
  - id: C1
    name: Montage 1
    at_timecode: 01:01:01:00
    style: metal-debris.steel-collision
    whoosh_s: 0.25
    finish: {max_tail_s: 1.2, fade_out_s: 0.4}
  - {id: C2, name: Montage 2, at_timecode: 01:01:02:12, same_as: C1}
  - {id: C3, name: Montage 3, at_timecode: 01:01:03:18, same_as: C1, gain_db: -3}
  - {id: C4, name: Montage 4, at_timecode: 01:01:04:16, same_as: C1, gain_db: -2}
  - id: C5
    name: Cut to black
    at_timecode: 01:01:05:08
    style: cinematic.orchestral-strike
    gain_db: -2
    finish: {max_tail_s: 0.5, fade_out_s: 0.05}
  - {id: C6, name: It gets in, at_timecode: 01:01:10:21, style: horror.organic-rupture, length_s: 2}
  - {id: C7, name: Main title, at_timecode: 01:01:15:00, style: cinematic.colossal, whoosh_s: 1.0, length_s: 6, gain_db: 0}
  - {id: C8, name: Release date, at_timecode: 01:01:24:00, same_as: A1, gain_db: -5}
