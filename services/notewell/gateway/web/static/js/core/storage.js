// A browser may refuse storage, as it often does in a frame. The page then works, and forgets on reload.
function kept(area, name) {
  return {
    read() {
      try {
        return JSON.parse(window[area].getItem(name));
      } catch {
        return null;
      }
    },
    write(value) {
      try {
        window[area].setItem(name, JSON.stringify(value));
      } catch {}
    },
  };
}

export const keptSignIn = kept("sessionStorage", "notewell-sign-in");
export const keptPlace = kept("sessionStorage", "notewell-place");
export const keptTheme = kept("localStorage", "notewell-theme");
