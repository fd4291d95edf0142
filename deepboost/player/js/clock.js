// Which round is on screen, and the way to the next: playing, easing, and slow motion.

import { clamp } from "./channels.js";

const EASE_MS = 420;
const STAGE_EASE_MS = 900;
const STAGE_SECONDS = 4;
const FASTEST_EASED = 5; // rounds a second

export class Clock {
  // The round, the speed and the stage are among the player's own settings.
  constructor(player) {
    Object.assign(this, { player, own: player.own, isPlaying: false, easing: null, owed: 0 });
  }

  get last() {
    return this.player.scene?.last_frame ?? 0;
  }

  // The round that the viewer chose outlives a run that is too short for it.
  get frame() {
    return Math.min(this.own.round ?? this.player.scene?.opening_frame ?? 0, this.last);
  }

  get stages() {
    return this.player.scene?.stages.length ?? 0;
  }

  // From 1, or 0 for no slow motion.
  get stage() {
    return this.frame ? Math.min(this.own.stage, this.stages) : 0;
  }

  get isSlow() {
    return this.own.stage > 0 && this.stages > 0;
  }

  // The frame to draw for whatever moves on in stage `due`, and how far it has come from the one before.
  moment(due) {
    const { frame, stage, easing } = this;
    const now = { frame, point: this.own.point ?? this.player.scene?.usual_point ?? null, share: 1 };
    if (stage && due > stage) return { ...now, frame: frame - 1 };
    if (!easing || (stage && due < stage)) return now;
    return { ...now, from: easing.from, share: easing.share };
  }

  seek(frame) {
    if (this.isSlow) this.own.stage = 1;
    this.go(clamp(frame, 0, this.last));
    this.setPlaying(false);
  }

  step(by) {
    this.advance(by);
    this.setPlaying(false);
  }

  // One round on or back, or one stage in slow motion. Returns whether there was one.
  advance(by) {
    const { frame, stage, stages, own } = this;
    if (stage && stage + by >= 1 && stage + by <= stages) own.stage += by;
    else if (frame + by < 0 || frame + by > this.last) return false;
    else {
      if (this.isSlow) own.stage = by > 0 ? 1 : stages;
      this.go(frame + by);
    }
    if (!this.isSlow) this.ease(frame, this.isPlaying ? Math.min(EASE_MS, 850 / own.speed) : EASE_MS);
    else if (by > 0) this.ease(this.frame - 1, STAGE_EASE_MS);
    return true;
  }

  go(frame) {
    this.easing = null;
    if (frame !== this.frame) this.own.round = frame;
  }

  ease(from, duration) {
    const isFast = this.isPlaying && !this.isSlow && this.own.speed > FASTEST_EASED;
    if (isFast || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    this.easing = { from, duration, began: performance.now(), share: 0 };
    this.run();
  }

  setStage(stage) {
    if (stage && !this.frame) this.go(Math.min(1, this.last));
    this.own.stage = stage;
    this.easing = null;
    if (this.stage) this.ease(this.frame - 1, STAGE_EASE_MS);
    this.setPlaying(false);
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying && this.last > 0;
    if (this.isPlaying) {
      if (this.frame === this.last && (!this.isSlow || this.stage === this.stages)) this.go(0);
      this.owed = this.isSlow && this.frame ? 0 : 0.6;
      this.run();
    }
    this.player.moved();
  }

  run() {
    cancelAnimationFrame(this.animation);
    const before = performance.now();
    this.animation = requestAnimationFrame(() => this.tick(before));
  }

  tick(before) {
    const now = performance.now();
    const { easing, player } = this;
    if (easing) {
      const share = Math.min(1, (now - easing.began) / easing.duration);
      easing.share = share * share * (3 - 2 * share);
      if (share === 1) this.easing = null;
    }
    if (!player.root.isConnected) return;
    if (this.isPlaying) this.owed += ((now - before) / 1000) * (this.isSlow ? 1 / STAGE_SECONDS : this.own.speed);
    if (this.isPlaying && this.owed >= 0.9) {
      // Never skip a round: a slow machine plays more slowly.
      this.owed = Math.min(this.owed - 1, 0.5);
      // A drag may pass through short runs: the end of one of those does not stop the playback.
      this.isPlaying = this.advance(1) || player.isAdjusting;
      player.moved();
    } else if (easing) player.draw();
    cancelAnimationFrame(this.animation);
    if (this.isPlaying || this.easing) this.animation = requestAnimationFrame(() => this.tick(now));
  }
}
