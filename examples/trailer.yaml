# A 90-second teaser in three acts, in D minor. Move a timecode and render again: every cue keeps its sound.
name: Deep Water teaser
timeline:
  fps: 23.976
  start_timecode: 01:00:00:00
  end_timecode: 01:01:30:00
  tempo: 90
defaults:
  key: D minor
  whoosh_s: 0
  gain_db: -4
output: {handles_frames: 2, trim_tails: true}
markers: [edl, resolve_markers, wav_cues]

cues:
  # Act 1: the rig goes quiet
  - {id: A1, name: Studio logo, at_timecode: 01:00:02:00, style: sub-minimal.pure-low-drop, length_s: 4, gain_db: -8}
  - {id: A2, name: Hatch shuts, at_timecode: 01:00:08:14, direction: A heavy steel hatch slams, gain_db: -7}
  - {id: A3, name: Lights out, at_timecode: 01:00:13:06, style: sub-minimal.dry-punch, gain_db: -9}
  - {id: A4, name: "Card: This summer", at_timecode: 01:00:18:00, style: cinematic.drum-swell, whoosh_s: 0.9}
  - {id: A5, name: Knock from outside, at_timecode: 01:00:24:11, style: horror.rust-dread, length_s: 5, gain_db: -10}
  - {id: A6, name: Second knock, at_timecode: 01:00:27:19, same_as: A5, gain_db: -6}
  - {id: A7, name: The rig, at_timecode: 01:00:06:00, direction: dark drone, ends: {at_timecode: 01:00:31:00}, gain_db: -20}
  - {id: A8, name: Power fails, at_timecode: 01:00:13:06, direction: 3 second power down, gain_db: -13}
  - id: A9
    name: Wall clock
    at_timecode: 01:00:21:00
    direction: clock tick
    repeat: {every_beats: 1, vary: 0.4}
    ends: {at_timecode: 01:00:31:00}
    gain_db: -18

  # Act 2: the breach
  - {id: B1, name: "Card: Seven miles down", at_timecode: 01:00:33:00, same_as: A4, gain_db: -3}
  - {id: B2, name: Porthole cracks, at_timecode: 01:00:38:09, style: metal-debris.glass-splinter, gain_db: -6}
  - {id: B3, name: Crate hits deck, at_timecode: 01:00:41:17, direction: A wooden crate dropped on the deck, length_s: 1.5}
  - {id: B4, name: Generator blows, at_timecode: 01:00:45:02, style: sci-fi.plasma-rupture, whoosh_s: 0.4}
  - {id: B5, name: Trench wall gives, at_timecode: 01:00:49:20, style: organic.stone-fracture, whoosh_s: 0.6}
  - {id: B6, name: The pull, at_timecode: 01:00:54:12, style: sci-fi.gravity-well, whoosh_s: 1.2, length_s: 5}
  - {id: B7, name: It calls, at_timecode: 01:00:33:00, direction: huge braam, pitch: D1, ends: {at_timecode: 01:00:36:00}, gain_db: -7}
  - {id: B8, name: Into the trench, at_timecode: 01:00:48:00, direction: deep whoosh by, gain_db: -9}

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
  - id: C7
    name: Main title
    at_timecode: 01:01:15:00
    style: cinematic.colossal
    whoosh_s: 1.0
    length_s: 6
    gain_db: -1
    layers:
      - {direction: distorted braam, length_s: 6, gain_db: -4}
  - {id: C8, name: Release date, at_timecode: 01:01:24:00, same_as: A1, edit: {stretch: 0.8}, gain_db: -5}
  - id: C9
    name: The climb
    at_timecode: 01:01:05:08
    direction: string riser
    starts: {at_timecode: 01:00:53:00}
    ends: {cue: C9}
    gain_db: -9
  - id: C10
    name: Pulse
    at_timecode: 01:01:01:00
    direction: synth pulse
    repeat: {every_frames: 12, to_frames: 3, swell_db: 9}
    ends: {cue: C5}
    gain_db: -11
  - {id: C11, name: Breath before the title, at_timecode: 01:01:15:00, same_as: B2, kind: reverse, gain_db: -12}
